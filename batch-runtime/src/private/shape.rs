//! Walking a record's shape in const context, and the checks that span nested types.

use super::mistakes::{Mistakes, equal, starts_with};
use crate::record::{FieldSpec, Layout, Part, Repeat, Shape};

/// A group or classification that says which line of a file is which of its records.
#[diagnostic::on_unimplemented(
    message = "nothing tells which lines of the input are a `{Self}`",
    label = "can't tell the variants apart",
    note = "to read a `#[classify]` enum, put a tag on each of its variants, as in `#[tag(\"0\")]`"
)]
pub trait Tagged {}

/// The first layout of a shape; a struct's only one.
pub const fn layout(shape: &'static Shape) -> &'static Layout {
    line(shape, 0, None).0
}

/// The number of the first layout of the shape's `part`th part.
pub const fn first_line(shape: &Shape, part: usize) -> usize {
    Shape::Group("", parts(shape).split_at(part).0).lines()
}

const fn parts(shape: &Shape) -> &'static [Part] {
    match shape {
        Shape::Row(_) => &[],
        Shape::Choice(_, parts) | Shape::Group(_, parts) => parts,
    }
}

/// The `number`th layout and its tag. A part's tag goes to its first layout, unless that has one.
pub(super) const fn line(
    shape: &'static Shape,
    mut number: usize,
    outer: Option<&'static str>,
) -> (&'static Layout, Option<&'static str>) {
    let (mut parts, mut outer) = match shape {
        Shape::Row(layout) => return (layout, outer),
        _ => (parts(shape), outer),
    };
    while number >= parts[0].shape.lines() {
        (number, parts, outer) = (number - parts[0].shape.lines(), parts.split_at(1).1, None);
    }
    line(
        parts[0].shape,
        number,
        if parts[0].tag.is_some() {
            parts[0].tag
        } else {
            outer
        },
    )
}

/// The `index`th of the fields of all layouts, after the number of its layout.
pub(super) const fn field(
    shape: &'static Shape,
    mut index: usize,
) -> Option<(usize, &'static FieldSpec)> {
    let mut number = 0;
    while number < shape.lines() {
        let fields = line(shape, number, None).0.fields;
        if index < fields.len() {
            return Some((number, &fields[index]));
        }
        (index, number) = (index - fields.len(), number + 1);
    }
    None
}

const fn is_tagged(shape: &'static Shape) -> bool {
    let mut number = 0;
    while number < shape.lines() && line(shape, number, None).1.is_none() {
        number += 1;
    }
    number < shape.lines()
}

/// Checks that each line of one part can be told from the lines of the parts before it.
/// `by_prefix` says that tags are only ever matched against the start of a line.
pub const fn check_tags(
    shape: &'static Shape,
    part: usize,
    name: &str,
    by_prefix: bool,
) -> Mistakes {
    let first = first_line(shape, part);
    let mut number = first;
    while is_tagged(shape) && number < first_line(shape, part + 1) {
        let (layout, Some(tag)) = line(shape, number, None) else {
            let (untagged, whole) = (line(shape, number, None).0.name, shape.name());
            return match parts(shape)[part].shape {
                Shape::Row(_) => Mistakes::one(&[
                    "`",
                    name,
                    "` has no tag, but the rest of `",
                    whole,
                    "` has; give it one with `#[tag(\"...\")]`",
                ]),
                inner => Mistakes::one(&[
                    "`",
                    whole,
                    "` is read by tags, so `",
                    untagged,
                    "` needs one too; put a `#[tag]` on each part of `",
                    inner.name(),
                    "`",
                ]),
            };
        };
        let mut earlier = 0;
        while earlier < first {
            if let (other, Some(hiding)) = line(shape, earlier, None) {
                if equal(tag, hiding) {
                    return Mistakes::one(&[
                        "`",
                        other.name,
                        "` and `",
                        layout.name,
                        "` both have the tag \"",
                        tag,
                        "\"; each kind of record needs its own",
                    ]);
                }
                if by_prefix && starts_with(tag, hiding) {
                    return Mistakes::one(&[
                        "the tag \"",
                        hiding,
                        "\" of `",
                        other.name,
                        "` hides \"",
                        tag,
                        "\": a line that starts with \"",
                        tag,
                        "\" also starts with \"",
                        hiding,
                        "\"; put the longer tag first, or lengthen the shorter one",
                    ]);
                }
            }
            earlier += 1;
        }
        number += 1;
    }
    Mistakes::NONE
}

/// Checks one part of a group that may be read from joined rows.
pub const fn check_joined(shape: &'static Shape, part: usize, name: &str) -> Mistakes {
    let (
        group,
        Part {
            repeat,
            shape: inner,
            ..
        },
    ) = (shape.name(), &parts(shape)[part]);
    match (part, repeat, inner) {
        _ if is_tagged(shape) => Mistakes::NONE,
        (0, _, Shape::Row(head)) if has_key(head.fields) => Mistakes::NONE,
        (0, _, Shape::Row(head)) => Mistakes::one(&[
            "the group `",
            group,
            "` has no key, so nothing tells where it ends; put `#[key]` on the field, or \
             fields, that tell one `",
            head.name,
            "` from another",
        ]),
        (1, Repeat::Many, Shape::Row(_) | Shape::Group(..)) | (3.., ..) => Mistakes::NONE,
        _ => Mistakes::one(&[
            "`",
            name,
            "` doesn't fit: without tags, `",
            group,
            "` is read from joined rows, so it is one record and then one `Vec` of ",
            "records or groups; for a file of mixed records, put a `#[tag]` on each part",
        ]),
    }
}

const fn has_key(mut fields: &[FieldSpec]) -> bool {
    while let [FieldSpec { key: false, .. }, rest @ ..] = fields {
        fields = rest;
    }
    !fields.is_empty()
}
