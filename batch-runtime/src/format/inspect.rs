//! Copying text while looking at it, 16 bytes at a time. Fields are short, so a call to `memcpy` and
//! a loop over their bytes would cost more than the work itself.

use wide::bytemuck::cast;
use wide::{u8x16, u32x4};

/// Copies `text` to the start of `to`, and tells whether `suspects` marks any of its bytes.
#[inline(always)]
pub(super) fn copy(text: &[u8], to: &mut [u8], suspects: impl Fn(u8x16) -> u8x16) -> bool {
    let (length, to) = (text.len(), &mut to[..text.len()]);
    // The pieces overlap where the length isn't a multiple of theirs.
    let marks = match length {
        0 => return false,
        1..4 => {
            let ([first], [middle], [last]) = (
                piece(text, to, 0),
                piece(text, to, length / 2),
                piece(text, to, length - 1),
            );
            suspects(cast(u32x4::splat(u32::from_ne_bytes([
                first, middle, last, last,
            ]))))
        }
        4..16 => {
            let inner = length / 8 * 4;
            suspects(cast(u32x4::from_array([
                u32::from_ne_bytes(piece(text, to, 0)),
                u32::from_ne_bytes(piece(text, to, inner)),
                u32::from_ne_bytes(piece(text, to, length - 4 - inner)),
                u32::from_ne_bytes(piece(text, to, length - 4)),
            ])))
        }
        _ => {
            let (mut marks, mut at) =
                (suspects(u8x16::from_array(piece(text, to, length - 16))), 0);
            while at + 16 < length {
                marks |= suspects(u8x16::from_array(piece(text, to, at)));
                at += 16;
            }
            marks
        }
    };
    marks.any()
}

#[inline(always)]
fn piece<const N: usize>(text: &[u8], to: &mut [u8], at: usize) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&text[at..at + N]);
    to[at..at + N].copy_from_slice(&bytes);
    bytes
}

/// Makes `out` longer by `length` blanks, which it returns.
#[inline(always)]
pub(super) fn grow(out: &mut Vec<u8>, length: usize) -> &mut [u8] {
    let start = out.len();
    if length <= 32 {
        out.extend_from_slice(&[b' '; 32]);
        out.truncate(start + length);
    } else {
        out.resize(start + length, b' ');
    }
    &mut out[start..]
}

/// Marks the control characters, and every byte that isn't ASCII.
#[inline(always)]
pub(super) fn unusual(bytes: u8x16) -> u8x16 {
    bytes
        .max(u8x16::splat(b' '))
        .min(u8x16::splat(b'~'))
        .simd_ne(bytes)
}
