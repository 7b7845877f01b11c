//! Chooses a moment as "so long after this much progress", which means the same on a fast machine and a busy one.

use std::time::Duration;

/// SplitMix64, so that a seed means the same in every version.
pub struct Dice(pub u64);

impl Dice {
    /// From 0 up to 1.
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Each progress that an unkilled run showed, and how long it stayed at that. It is not empty.
pub struct Course(pub Vec<(usize, Duration)>);

pub struct Aim {
    pub after: usize,
    pub delay: Duration,
    /// This much progress cuts the delay short.
    pub before: usize,
}

impl Course {
    /// Two moments in five are spread evenly over time, and two over the steps, or short ones would be missed. The fifth
    /// is in the last step, in which work is made final.
    pub fn aim(&self, dice: &mut Dice) -> Aim {
        let (way, fraction) = (dice.fraction(), dice.fraction());
        let (by_time, is_last) = (way < 0.4, (0.4..0.6).contains(&way));
        let weight = |(_, lasted): &(usize, Duration)| if by_time { lasted.as_secs_f64() } else { 1.0 };
        let mut left = fraction * self.0.iter().map(weight).sum::<f64>();
        let is_reached = |step| {
            left -= weight(step);
            left < 0.0
        };
        let place = self.0.iter().position(is_reached).filter(|_| !is_last).unwrap_or(self.0.len() - 1);
        let (after, lasted) = self.0[place];
        let before = self.0.get(place + 1).map_or(usize::MAX, |(next, _)| *next);
        Aim { after, delay: lasted.mul_f64(dice.fraction()), before }
    }
}
