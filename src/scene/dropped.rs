//! Why parts of a file are not in its scene.

/// Why a splat or a triangle was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    NotANumber,
    Infinite,
    ZeroRotation,
    /// It stands in for finer splats, which are drawn instead.
    Coarser,
    InAMesh,
}

impl Cause {
    const ALL: [Self; 5] = [Self::NotANumber, Self::Infinite, Self::ZeroRotation, Self::Coarser, Self::InAMesh];

    /// The name in JSON.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::NotANumber => "nan",
            Self::Infinite => "infinite",
            Self::ZeroRotation => "zero_rotation",
            Self::Coarser => "coarser_level",
            Self::InAMesh => "in_a_mesh",
        }
    }

    /// The text that follows a count in messages.
    fn phrase(self) -> &'static str {
        match self {
            Self::NotANumber => "with a NaN",
            Self::Infinite => "with an infinite value",
            Self::ZeroRotation => "with a zero rotation",
            Self::Coarser => "of a coarser level of detail",
            Self::InAMesh => "among triangles",
        }
    }
}

/// How many were left out for each cause. It prints as "2 with a NaN, 1 with a zero rotation".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dropped(pub [usize; Cause::ALL.len()]);

impl Dropped {
    pub(super) fn add(&mut self, cause: Cause) {
        self.0[cause as usize] += 1;
    }

    pub(crate) fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// The causes that occurred.
    pub(crate) fn counts(&self) -> impl Iterator<Item = (Cause, usize)> {
        Cause::ALL.into_iter().zip(self.0).filter(|&(_, count)| count > 0)
    }
}

impl std::fmt::Display for Dropped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts: Vec<_> = self.counts().map(|(cause, count)| format!("{count} {}", cause.phrase())).collect();
        f.write_str(&parts.join(", "))
    }
}

impl serde::Serialize for Dropped {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.counts().map(|(cause, count)| (cause.key(), count)))
    }
}
