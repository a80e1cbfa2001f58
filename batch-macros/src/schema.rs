//! The calling crate's schema, as generated code needs it.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use syn::Ident;

use crate::analysis::{Class, Column, Schema, crate_schema};
use crate::emit::option;
use crate::errors::Errors;

pub(crate) fn load(span: Span, errors: &Errors) -> Option<Rc<Schema>> {
    crate_schema()
        .map_err(|mistake| errors.at(span, mistake))
        .ok()
        .flatten()
}

/// Items that make the compiler expand the macro again when the schema changes.
pub(crate) fn watch(schema: Option<&Schema>) -> TokenStream {
    let files = schema
        .into_iter()
        .flat_map(Schema::files)
        .filter_map(|file| file.to_str());
    code! {
        const _: __rt::Option<&str> = ::core::option_env!("BATCH_SCHEMA");
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
    }
}

/// An expression for the runtime's description of the column.
pub(crate) fn column(column: &Column) -> TokenStream {
    let Column {
        name,
        class,
        nullable,
        outer,
        ..
    } = column;
    let kind =
        (*class != Class::Unknown).then(|| Ident::new(&format!("{class:?}"), Span::call_site()));
    let kind = option(kind.map(|kind| code!(__rt::Kind::#kind)));
    code!(__rt::Column { name: #name, kind: #kind, nullable: #nullable, outer: #outer })
}
