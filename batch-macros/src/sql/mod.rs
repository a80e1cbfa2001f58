//! `sql!`: a statement, checked against its record, its values and the schema.

mod expand;
mod parse;

use proc_macro2::TokenStream;

use crate::errors::Errors;

pub(crate) fn function(input: TokenStream) -> TokenStream {
    let block = Errors::around(|errors| match errors.keep(syn::parse2(input)) {
        Some(sql) => expand::expand(&sql, errors),
        None => errors.last_as_value(),
    });
    code!({ #block })
}
