//! Up to eight digits at once in a `u64`, first digit in the lowest byte. Numbers in a column differ
//! in length, so a loop over their digits would be mispredicted for nearly each.

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The digits of one to eight bytes as one integer, and how many of them follow the point.
#[inline(always)]
pub(super) fn parse(text: &[u8], point: Option<u8>) -> Option<(u64, u32)> {
    let length = text.len();
    let bytes = match (text.first_chunk(), text.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first))
                | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))
        }
        _ => {
            let at = |index: usize| Some(u64::from(*text.get(index)?) << (8 * index));
            at(0)? | at(length / 2)? | at(length - 1)?
        }
    };
    let (mut digits, mut scale) = ((bytes ^ each(b'0')) << (64 - 8 * length), 0);
    let others = (digits.wrapping_add(each(0x76)) | digits) & each(0x80);
    if others != 0 {
        let shift = others.trailing_zeros() - 7;
        if !others.is_power_of_two() || shift == 56 || (digits >> shift) as u8 != point? ^ b'0' {
            return None;
        }
        let before = (1 << shift) - 1;
        (digits, scale) = (
            digits & !(before << 8 | 0xFF) | (digits & before) << 8,
            7 - shift / 8,
        );
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(((fours & 0xFFFF) * 10_000 + (fours >> 32), scale))
}

/// Appends a number below 10^8, of which fewer than eight digits follow the point.
#[inline(always)]
pub(super) fn print(number: u32, scale: usize, point: u8, out: &mut Vec<u8>) {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | (pairs - tens * 10) << 8;

    let zeros = (digits.trailing_zeros() as usize / 8).min(7 - scale);
    let (text, whole, start) = (digits | each(b'0'), 8 - zeros - scale, out.len());
    out.extend_from_slice(&(text >> (8 * zeros)).to_le_bytes());
    out.truncate(start + whole);
    if scale > 0 {
        out.extend_from_slice(&((text >> (8 * (8 - scale))) << 8 | u64::from(point)).to_le_bytes());
        out.truncate(start + whole + 1 + scale);
    }
}
