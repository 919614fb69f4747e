//! How many splats a picture may take.

use std::fmt;
use std::str::FromStr;

use crate::names::serde_as_text;
use crate::{Error, Result};

/// The most splats that are projected and sorted for a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplatBudget {
    /// Full detail.
    All,
    /// Merged splats stand in for others, where that changes the picture least. It is at least 1.
    AtMost(u32),
}

impl SplatBudget {
    /// The limit, if a scene of `len` splats has more.
    pub(crate) fn below(budget: Option<Self>, len: u64) -> Option<u64> {
        let Some(Self::AtMost(limit)) = budget else { return None };
        Some(limit.into()).filter(|&limit| limit < len)
    }
}

serde_as_text!(SplatBudget);

impl fmt::Display for SplatBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.pad("all"),
            Self::AtMost(limit) => limit.fmt(f),
        }
    }
}

impl FromStr for SplatBudget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        if lower == "all" {
            return Ok(Self::All);
        }
        let with_suffix = |(suffix, unit)| Some(lower.strip_suffix(suffix)?.trim_end().parse::<f64>().ok()? * unit);
        let count = [("k", 1e3), ("m", 1e6), ("", 1.0)].into_iter().find_map(with_suffix);
        let is_whole = |count: &f64| (count - count.round()).abs() < 1e-6;
        let count = count.filter(is_whole).map(f64::round).filter(|count| (1.0..=u32::MAX.into()).contains(count));
        count.map(|count| Self::AtMost(count as u32)).ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a budget; give a number of splats from 1, such as 500k or 2M, or all"
            ))
        })
    }
}

#[test]
fn a_budget_is_read_as_people_type_it() {
    for (text, limit) in
        [("20000", 20_000), ("500k", 500_000), (" 2M", 2_000_000), ("1.1 m", 1_100_000), ("1e6", 1_000_000)]
    {
        assert_eq!(text.parse::<SplatBudget>().unwrap(), SplatBudget::AtMost(limit));
    }
    assert_eq!("ALL".parse::<SplatBudget>().unwrap().to_string(), "all");
    for text in ["0", "-1", "1.5", "nan", "inf", "5000M", "k", "", "1,5M", "2G"] {
        assert!(text.parse::<SplatBudget>().unwrap_err().to_string().contains("500k"), "{text}");
    }
}
