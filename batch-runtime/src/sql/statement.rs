//! SQL with the values of its placeholders: what `sql!` gives.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::tokens::bare;
use crate::db::Dialect;
use crate::error::{Error, ErrorKind, Result};
use crate::field::{Field, Value};

#[derive(Clone)]
pub(super) struct Bound {
    text: Cow<'static, str>,
    values: Vec<(String, Value<'static>)>,
    /// Kept for when the SQL is used, so that `bind` can be chained.
    failure: Option<Error>,
}

impl Bound {
    fn new(text: Cow<'static, str>) -> Self {
        Self {
            text,
            values: Vec::new(),
            failure: None,
        }
    }

    fn bind(&mut self, name: &str, value: Result<Value<'_>>) {
        self.values.retain(|(bound, _)| bound != name);
        match value {
            Ok(value) => self.values.push((name.to_owned(), value.into_owned())),
            Err(error) => self.failure = Some(error.with_kind(ErrorKind::Write).in_field(name)),
        }
    }

    pub fn text(&self, dialect: Dialect) -> &str {
        bare(&self.text, dialect)
    }

    pub fn values(&self) -> Result<&[(String, Value<'static>)]> {
        self.failure.clone().map_or(Ok(&self.values), Err)
    }

    pub fn inlined(&self, dialect: Dialect) -> Result<String> {
        dialect.inline(self.text(dialect), self.values()?)
    }
}

/// A query whose rows are `R`s, from `sql!(R, "select ...")`.
#[must_use = "a query does nothing until it is passed to `query` or `fetch`"]
pub struct Select<R> {
    pub(super) sql: Bound,
    pub(super) has_own_order: bool,
    record: PhantomData<fn() -> R>,
}

impl<R> Select<R> {
    /// A query that the compiler hasn't checked, such as one built at run time. Pass values with
    /// [`Select::bind`], never within the text.
    pub fn unchecked(text: impl Into<Cow<'static, str>>) -> Self {
        Self {
            sql: Bound::new(text.into()),
            has_own_order: false,
            record: PhantomData,
        }
    }

    /// Gives the placeholder `:name` its value.
    pub fn bind(mut self, name: &str, value: &(impl Field + ?Sized)) -> Self {
        self.sql.bind(name, value.to_value());
        self
    }

    #[doc(hidden)]
    pub fn with_own_order(mut self) -> Self {
        self.has_own_order = true;
        self
    }
}

/// A statement that changes the database, from `sql!`. As a sink, it takes the values of its
/// unbound placeholders from the fields of each `R`.
#[must_use = "a statement does nothing until it is passed to `execute`"]
pub struct Statement<R = ()> {
    pub(super) sql: Bound,
    record: PhantomData<fn() -> R>,
}

impl<R> Statement<R> {
    /// A statement that the compiler hasn't checked, such as one built at run time. Pass values
    /// with [`Statement::bind`], never within the text.
    pub fn unchecked(text: impl Into<Cow<'static, str>>) -> Self {
        Self {
            sql: Bound::new(text.into()),
            record: PhantomData,
        }
    }

    /// Gives the placeholder `:name` its value.
    pub fn bind(mut self, name: &str, value: &(impl Field + ?Sized)) -> Self {
        self.sql.bind(name, value.to_value());
        self
    }
}

impl<R> Clone for Select<R> {
    fn clone(&self) -> Self {
        Self {
            sql: self.sql.clone(),
            ..*self
        }
    }
}

impl<R> Clone for Statement<R> {
    fn clone(&self) -> Self {
        Self {
            sql: self.sql.clone(),
            ..*self
        }
    }
}

impl<R> fmt::Debug for Select<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Select").field(&self.sql.text).finish()
    }
}

impl<R> fmt::Debug for Statement<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Statement").field(&self.sql.text).finish()
    }
}
