//! What each queue size costs, and how near it comes to the exact order.

use super::compare::Score;
use super::timing::{deviation, median, timed, warm_up};
use crate::error::require;
use crate::io::Progress;
use crate::{Camera, Difference, Frame, Gpu, GpuScene, Options, Order, Renderer, Result, View};

const QUEUES: [u32; 6] = [2, 4, 8, 16, 32, 64];
/// For each order, divided among the cameras. Each camera gets at least one.
const TIMED_FRAMES: usize = 9;

/// One order, over all of a sweep's cameras. A time is the median for each camera, averaged over the cameras.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SweepPoint {
    pub(crate) order: Order,
    /// Each camera's distance from the exact order. [`Score::pooled`] sums them up.
    pub(crate) scores: Vec<Score>,
    /// `None` on an adapter without timestamps.
    pub(crate) gpu_ms: Option<f64>,
    /// The wall clock from the call to draw until the GPU has finished.
    pub(crate) frame_ms: f64,
    /// The mean deviation of [`milliseconds`](Self::milliseconds), unless each camera was timed only once.
    pub(crate) noise: Option<f64>,
}

impl SweepPoint {
    /// Over all of the cameras.
    pub(crate) fn difference(&self) -> Difference {
        Score::pooled(&self.scores).difference
    }

    /// On the GPU's clock if it has one.
    pub(crate) fn milliseconds(&self) -> f64 {
        self.gpu_ms.unwrap_or(self.frame_ms)
    }

    /// The first order of a sweep with every pixel within 1 of 255 of the exact one.
    pub(crate) fn first_sufficient(points: &[Self]) -> Order {
        points.iter().find(|point| point.difference().max_error <= 1).map_or(Order::Exact, |point| point.order)
    }
}

/// Measures the global order, queues of 2 to 64, the order of `options` and the exact order, shortest queue first.
///
/// It blocks, and draws with a renderer of its own, so it can run on any thread.
pub(crate) fn sweep(
    gpu: &Gpu,
    scene: &GpuScene,
    cameras: &[Camera],
    options: &Options,
    progress: &Progress,
) -> Result<Vec<SweepPoint>> {
    require!(!cameras.is_empty(), "a sweep needs at least one camera");
    let orders = orders_with(options.order);
    let in_order = |order| Options { order, view: View::Color, ..options.clone() };
    let frames = TIMED_FRAMES.div_ceil(cameras.len());
    let (mut done, total) = (0, orders.len() * cameras.len() * (1 + frames));
    let mut step = || {
        done += 1;
        progress.advance(done as f32 / total as f32)
    };
    progress.advance(0.0)?;

    // This also compiles every shader and grows the buffers, so that neither is timed.
    let mut renderer = Renderer::new(gpu);
    let mut scores = vec![Vec::new(); orders.len()];
    for camera in cameras {
        let exact = renderer.render(scene, camera, &in_order(Order::Exact))?;
        for (&order, scores) in orders.iter().zip(&mut scores) {
            let picture = (order != Order::Exact).then(|| renderer.render(scene, camera, &in_order(order)));
            scores.push(Score::between(picture.transpose()?.as_ref().unwrap_or(&exact), &exact)?);
            step()?;
        }
    }

    renderer.set_stage_timing(true);
    let mut frame = Frame::new(gpu);
    let mut draw = |camera, order| renderer.draw_complete(&mut frame, scene, camera, &in_order(order));
    warm_up(|| draw(&cameras[0], Order::Global).and(progress.advance(0.0)))?;
    let mut points = Vec::new();
    for (order, scores) in orders.into_iter().zip(scores) {
        let (mut gpu_ms, mut frame_ms, mut noise) = (Some(0.0), 0.0, 0.0);
        for camera in cameras {
            // Another order or size binds its buffers anew, which only the first frame pays for.
            draw(camera, order)?;
            let sample = |_| step().and_then(|()| timed(|| draw(camera, order)));
            let samples: Vec<_> = (0..frames).map(sample).collect::<Result<_>>()?;
            let stamped: Option<Vec<f64>> = samples.iter().map(|(stats, _)| stats.gpu_ms()).collect();
            let wall = Vec::from_iter(samples.iter().map(|sample| sample.1));
            noise += deviation(stamped.as_ref().unwrap_or(&wall));
            gpu_ms = gpu_ms.zip(stamped).map(|(sum, times)| sum + median(times));
            frame_ms += median(wall);
        }
        let count = cameras.len() as f64;
        points.push(SweepPoint {
            order,
            scores,
            gpu_ms: gpu_ms.map(|sum| sum / count),
            frame_ms: frame_ms / count,
            noise: (frames > 1).then_some(noise / count),
        });
    }
    Ok(points)
}

fn orders_with(chosen: Order) -> Vec<Order> {
    let mut sizes = QUEUES.to_vec();
    if let Order::Queue(size) = chosen
        && let Err(index) = sizes.binary_search(&size)
    {
        sizes.insert(index, size);
    }
    [Order::Global].into_iter().chain(sizes.into_iter().map(Order::Queue)).chain([Order::Exact]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, io, reference};

    #[test]
    #[ignore = "slow"]
    fn the_errors_are_those_of_the_cpu_renderer_and_a_sweep_can_be_cancelled() {
        let loaded = io::load(io::DEMO.as_ref(), &Progress::default()).unwrap();
        let cameras = [0, 1].map(|index| loaded.cameras[index].with_width(48));
        let options =
            Options { order: Order::Queue(3), view: View::Depth, background: Some([0.2; 3]), ..Options::default() };
        let (gpu, progress) = (Gpu::shared(), Progress::default());
        let scene = GpuScene::upload(&gpu, &loaded.scene).unwrap();
        let points = sweep(&gpu, &scene, &cameras, &options, &progress).unwrap();
        let orders: Vec<String> = points.iter().map(|point| point.order.to_string()).collect();
        assert_eq!(orders.join(" "), "global queue:2 queue:3 queue:4 queue:8 queue:16 queue:32 queue:64 exact");
        assert_eq!(progress.fraction(), 1.0);

        for (index, camera) in cameras.iter().enumerate() {
            let draw = |order| reference::render(&loaded.scene, camera, &Options { order, ..options.clone() }).unwrap();
            let exact = draw(Order::Exact);
            for SweepPoint { order, scores, .. } in &points {
                let (got, expected) = (scores[index], Score::between(&draw(*order), &exact).unwrap());
                let error = |score: Score| score.difference.rms_error();
                assert!((error(got) - error(expected)).abs() < 0.05, "{order}: {got:?}, {expected:?}");
                assert!((got.ssim - expected.ssim).abs() < 1e-3, "{order}: {got:?}, {expected:?}");
            }
        }
        assert!(Score::pooled(&points[0].scores).difference.psnr.unwrap() < 40.0);

        progress.cancel();
        assert!(matches!(sweep(&gpu, &scene, &cameras, &options, &progress), Err(Error::Cancelled)));
    }
}
