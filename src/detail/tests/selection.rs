use glam::DVec3;

use super::scenes::*;
use crate::detail::{Cut, Levels};
use crate::{Lens, Splat};

/// The splats of a cut that lie where `is_there` says.
fn count(levels: &Levels, cut: &Cut, is_there: impl Fn(DVec3) -> bool) -> usize {
    unpacked(levels, &cut.in_view).splats().iter().filter(|splat| is_there(splat.position)).count()
}

fn shifted(splats: impl Iterator<Item = Splat>, x: f64) -> impl Iterator<Item = Splat> {
    splats.map(move |splat| Splat { position: splat.position + x * DVec3::X, ..splat })
}

#[test]
fn a_cut_keeps_to_its_budget_spends_it_and_stands_for_each_leaf_once() {
    let levels = levels_of(&scene_of(wall(128, 2.0)));
    let plain = looking([0.5, 0.0, 1.0], [0.8, 0.0, 2.0]);
    for (camera, budget) in [plain.clone(), plain.with_lens(Lens::Equirect)]
        .iter()
        .flat_map(|it| [1, 2, 100, 1000, 3000].map(|budget| (it, budget)))
    {
        let cut = cut(&levels, camera, budget, Some(&Cut::default()));
        assert_eq!(unpacked(&levels, &cut.in_view).len() as u64, cut.splats);
        assert!(
            cut.splats <= budget && 2 * cut.splats >= budget && cut.reduced_to().is_some(),
            "{} of {budget}",
            cut.splats
        );
        let (mut open, mut leaves) = ([cut.in_view, cut.out_of_view].concat(), Vec::new());
        while let Some(id) = open.pop() {
            open.extend(levels.node(id).children());
            leaves.extend((levels.node(id).level == 0).then_some(id));
        }
        leaves.sort_unstable();
        assert_eq!(leaves, levels.finest);
    }
}

#[test]
fn a_budget_that_holds_what_is_in_view_gives_full_detail() {
    let levels = levels_of(&scene_of(wall(64, 2.0).chain(shifted(wall(128, 2.0), 50.0))));
    let cut = cut(&levels, &looking([0.0; 3], [0.0, 0.0, 1.0]), 8000, None);
    assert_eq!((cut.reduced_to(), count(&levels, &cut, |at| at.x < 2.0)), (None, 64 * 64));
}

#[test]
fn the_budget_goes_to_what_is_near_and_not_to_what_is_hidden_or_behind() {
    let camera = looking([0.0; 3], [0.0, 0.0, 1.0]);
    let spent_on_second = |x: f64, z: f64| {
        let levels = levels_of(&scene_of(shifted(wall(128, 4.0), -1.1).chain(shifted(wall(128, z), x))));
        count(&levels, &cut(&levels, &camera, 4096, None), |at| at.x > 0.0 || (at.z - 4.0).abs() > 0.3)
    };
    let [beside, far, farther_beside, hidden, behind] =
        [(1.1, 4.0), (8.0, 20.0), (1.4, 5.0), (-1.4, 5.0), (1.1, -4.0)].map(|(x, z)| spent_on_second(x, z));
    assert!(
        (1500..2500).contains(&beside) && far < beside / 3 && hidden < farther_beside * 2 / 3 && behind == 0,
        "{beside} {far} {farther_beside} {hidden} {behind}"
    );
}

#[test]
fn the_same_scene_gives_the_same_cut_on_any_number_of_threads() {
    let (scene, camera) = (scene_of(wall(128, 2.0)), looking([0.0; 3], [0.2, 0.0, 1.0]));
    let [one, many] = [1, 7].map(|threads| {
        let levels =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| levels_of(&scene));
        unpacked(&levels, &cut(&levels, &camera, 5000, None).in_view)
    });
    assert!(one.splats() == many.splats());
}

#[test]
fn a_camera_that_trembles_keeps_its_cut() {
    let levels = levels_of(&scene_of(wall(256, 2.0)));
    let camera =
        |step: u32| looking([0.02 * f64::from(step).sin(), 0.0, 0.02 * f64::from(step).cos()], [0.0, 0.0, 2.0]);
    let changes = |remembers: bool| {
        let next = |(step, last): &(u32, Cut)| {
            Some((step + 1, cut(&levels, &camera(*step), 20_000, remembers.then_some(last))))
        };
        let cuts = Vec::from_iter(std::iter::successors(Some((0, Cut::default())), next).skip(1).take(30));
        cuts.windows(2).filter(|pair| !pair[0].1.draws_the_same_as(&pair[1].1)).count()
    };
    assert!(changes(true) == 0 && changes(false) > 0, "{} and {}", changes(true), changes(false));
}
