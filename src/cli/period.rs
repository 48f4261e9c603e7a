//! A length of time on the command line, such as `2h`.

use chrono::TimeDelta;

const UNITS: [(&str, i64); 5] = [("s", 1), ("m", 60), ("h", 3_600), ("d", 86_400), ("w", 604_800)];
const MAX_DAYS: i64 = 366;

pub(super) fn parse(text: &str) -> Result<TimeDelta, String> {
    let with_unit =
        |(unit, seconds): (&str, i64)| Some(i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds);
    let seconds = UNITS.into_iter().find_map(with_unit).ok_or("write a number and s, m, h, d or w, as in 2h")?;
    let period = Some(TimeDelta::seconds(seconds)).filter(|period| seconds > 0 && period.num_days() <= MAX_DAYS);
    period.ok_or_else(|| "it must be above 0 and at most a year".to_owned())
}
