//! Chooses a port for a harness that cannot be left to choose its own.
//!
//! Seconds pass until the harness listens. A port from the system's own pool may be handed out again in that time, so
//! ours lie below the pool. Every Reins marks the ones it has chosen by holding the UDP port of the same number.

use std::io;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::ops::Range;

/// Linux hands out ports from 32768 up, and other systems from 49152.
const RANGE: Range<u16> = 20_000..32_000;
const MOST_TRIES: usize = 200;

/// Keep it until the harness listens.
pub struct Port {
    pub number: u16,
    _mark: UdpSocket,
}

impl Port {
    pub fn claim() -> io::Result<Self> {
        let at_random = || RANGE.start + uuid::Uuid::new_v4().as_u128() as u16 % (RANGE.end - RANGE.start);
        Self::first_free(std::iter::repeat_with(at_random).take(MOST_TRIES))
    }

    fn first_free(numbers: impl IntoIterator<Item = u16>) -> io::Result<Self> {
        let claim = |number| {
            let mark = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok().map(|_| Self { number, _mark: mark })
        };
        let (first, last) = (RANGE.start, RANGE.end - 1);
        let none = || io::Error::other(format!("no port from {first} to {last} could be opened on 127.0.0.1"));
        numbers.into_iter().find_map(claim).ok_or_else(none)
    }
}

#[test]
fn a_port_that_is_claimed_or_listened_on_is_passed_over() {
    let (claimed, listened_on) = (Port::claim().unwrap(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    assert!(RANGE.contains(&claimed.number));
    let refusal = Port::first_free([claimed.number, listened_on.local_addr().unwrap().port()]).err().unwrap();
    assert_eq!(refusal.to_string(), "no port from 20000 to 31999 could be opened on 127.0.0.1");
    TcpListener::bind((Ipv4Addr::LOCALHOST, claimed.number)).expect("the harness can listen on it");
}
