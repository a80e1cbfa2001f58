//! Collects mistakes, so that independent ones are reported together.

use std::cell::RefCell;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Default)]
pub(crate) struct Errors(RefCell<Vec<syn::Error>>);

impl Errors {
    /// Runs a macro, and adds its errors to its output. A macro expands as well as it can despite
    /// mistakes, so that code which uses the item reports no further ones.
    pub fn around(expand: impl FnOnce(&Self) -> TokenStream) -> TokenStream {
        let errors = Self::default();
        let expansion = expand(&errors);
        let mut output: TokenStream = errors
            .0
            .take()
            .iter()
            .map(syn::Error::to_compile_error)
            .collect();
        output.extend(expansion);
        output
    }

    pub fn at(&self, span: Span, message: impl Display) {
        self.0.borrow_mut().push(syn::Error::new(span, message));
    }

    /// Underlines all the tokens, which a single span can't.
    pub fn on(&self, tokens: impl ToTokens, message: impl Display) {
        self.0
            .borrow_mut()
            .push(syn::Error::new_spanned(tokens, message));
    }

    pub fn keep<T>(&self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.borrow_mut().push(error)).ok()
    }

    /// The last error as an expression. It has every type, so its surroundings report nothing more.
    pub fn last_as_value(&self) -> TokenStream {
        let error = self
            .0
            .borrow_mut()
            .pop()
            .map(|error| error.to_compile_error());
        code!((#error))
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn any(&self) -> bool {
        self.count() > 0
    }
}

/// Each item that is the same as an earlier one, after that earlier one.
pub(crate) fn repeats<T>(
    items: &[T],
    same: impl Fn(&T, &T) -> bool,
) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().filter_map(move |(index, item)| {
        items[..index]
            .iter()
            .find(|earlier| same(earlier, item))
            .map(|earlier| (earlier, item))
    })
}
