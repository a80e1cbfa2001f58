//! A record as a JavaScript object, and back.

use std::ops::Range;

use rquickjs::{Atom, BigInt, Coerced, Ctx, Object, Persistent, Type};

use crate::error::{Error, ErrorKind, Result};
use crate::field::{Style, Value};
use crate::record::{
    Cell, CellKind, FieldSpec, FromRows, Layout, RowEntry, RowWriter, Rows, Shape,
};

type Js<'js> = rquickjs::Value<'js>;
type Explain<'a> = &'a dyn Fn(rquickjs::Error) -> Error;

/// A JavaScript number holds every integer below this.
const EXACT: u64 = 1 << 53;

/// Buffers that are kept from one item to the next.
#[derive(Default)]
pub(super) struct Converter {
    /// The fields' names as the engine knows them, and the layout that they belong to.
    keys: Vec<Persistent<Atom<'static>>>,
    layout: Option<&'static Layout>,
    given: Vec<u8>,
    returned: Rows,
}

impl Converter {
    pub fn round_trip<'js, T: for<'a> FromRows<'a>>(
        &mut self,
        ctx: &Ctx<'js>,
        item: &T,
        call: impl FnOnce(Object<'js>) -> rquickjs::Result<Js<'js>>,
        explain: Explain<'_>,
    ) -> Result<Option<T>> {
        let &Shape::Row(layout) = T::SHAPE else {
            return Err(Error::fatal(format_args!(
                "a script takes a struct's fields, and `{}` is a group or an enum",
                T::SHAPE.name()
            )));
        };
        let keys = self.keys_of(ctx, layout).map_err(explain)?;
        self.given.clear();
        let object = Object::new(ctx.clone()).map_err(explain)?;
        let mut given = Given {
            ctx,
            object,
            keys: &keys,
            text: &mut self.given,
            values: Vec::with_capacity(keys.len()),
            explain,
        };
        item.write(0, &mut given)?;
        let Given { object, values, .. } = given;

        let returned = call(object).map_err(explain)?;
        let object = match returned.type_of() {
            Type::Null => return Ok(None),
            Type::Object => Object::from_value(returned).map_err(explain)?,
            other => {
                return Err(Error::new(format_args!(
                    "the script returned {other}; it must return the item, or null to filter it"
                )));
            }
        };
        let (rows, given_text) = (&mut self.returned, str::from_utf8(&self.given)?);
        rows.clear();
        for ((spec, key), (before, span)) in layout.fields.iter().zip(keys).zip(values) {
            let (after, start): (Js<'js>, _) = (object.get(key).map_err(explain)?, rows.text.len());
            match after == before
                || after
                    .as_number()
                    .is_some_and(|number| before.as_number() == Some(number))
            {
                true => rows.text.push_str(&given_text[span]),
                false => {
                    rows.text += &text_of(&after, spec, explain)
                        .map_err(|error| error.in_field(spec.name))?
                }
            }
            rows.cells.push(Cell::new(
                start..rows.text.len(),
                if after.is_null() {
                    CellKind::Null
                } else {
                    CellKind::Stored
                },
            ));
        }
        rows.rows.push(RowEntry {
            line: 0,
            cell: 0,
            start: 0,
            lines_before: 0,
        });
        rows.item_ends.push(1);
        let blame = |error: Error| {
            error
                .with_kind(ErrorKind::Process)
                .with_reason(|reason| format!("the script's value {reason}"))
        };
        rows.decode(0).map(Some).map_err(blame)
    }

    fn keys_of<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        layout: &'static Layout,
    ) -> rquickjs::Result<Vec<Atom<'js>>> {
        if !self.layout.is_some_and(|known| std::ptr::eq(known, layout)) {
            let keys = layout.fields.iter().map(|spec| {
                Ok(Persistent::save(
                    ctx,
                    Atom::from_str(ctx.clone(), spec.name)?,
                ))
            });
            (self.keys, self.layout) = (keys.collect::<rquickjs::Result<_>>()?, Some(layout));
        }
        self.keys
            .iter()
            .map(|key| key.clone().restore(ctx))
            .collect()
    }
}

fn text_of(value: &Js<'_>, spec: &FieldSpec, explain: Explain<'_>) -> Result<String> {
    let may_have_lost_digits = value
        .as_float()
        .is_some_and(|number| number.abs() >= EXACT as f64);
    match value.type_of() {
        Type::Null => Ok(String::new()),
        Type::Float if may_have_lost_digits && spec.kind != crate::field::Kind::Float => Err(
            Error::new("the script's number is too large to be exact; return a BigInt or text"),
        ),
        Type::String | Type::Int | Type::Float | Type::Bool | Type::BigInt => {
            Ok(value.get::<Coerced<String>>().map_err(explain)?.0)
        }
        other => Err(Error::new(format_args!(
            "the script's value is {other}; it must be text, a number, a boolean or null"
        ))),
    }
}

/// The object that the script gets, and each field as it was given: its value and its exact text.
struct Given<'a, 'js> {
    ctx: &'a Ctx<'js>,
    object: Object<'js>,
    keys: &'a [Atom<'js>],
    text: &'a mut Vec<u8>,
    values: Vec<(Js<'js>, Range<usize>)>,
    explain: Explain<'a>,
}

impl RowWriter for Given<'_, '_> {
    fn begin(&mut self, _: usize, _: &'static Layout) -> Result {
        Ok(())
    }

    fn field(&mut self, index: usize, spec: &'static FieldSpec, value: Value<'_>) -> Result {
        let (ctx, start) = (self.ctx.clone(), self.text.len());
        value.print(&Style::PLAIN, self.text)?;
        let text = str::from_utf8(&self.text[start..])?;
        let converted = match value {
            Value::Null => Ok(Js::new_null(ctx)),
            Value::Bool(flag) => Ok(Js::new_bool(ctx, flag)),
            Value::Integer(integer) if integer.unsigned_abs() >= EXACT => {
                BigInt::from_i64(ctx, integer).map(Js::from)
            }
            Value::Decimal(_) if spec.kind == crate::field::Kind::Integer => {
                BigInt::from_u64(ctx, text.parse()?).map(Js::from)
            }
            Value::Integer(_) | Value::Decimal(_) | Value::Float(_) => {
                Ok(Js::new_number(ctx, text.parse()?))
            }
            _ => rquickjs::String::from_str(ctx, text).map(Js::from),
        };
        let converted = converted.map_err(self.explain)?;
        self.object
            .set(self.keys[index].clone(), converted.clone())
            .map_err(self.explain)?;
        self.values.push((converted, start..self.text.len()));
        Ok(())
    }

    fn end(&mut self, _: &'static Layout) -> Result {
        Ok(())
    }
}
