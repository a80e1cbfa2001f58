//! The calling crate's schema, as generated code needs it.

use std::env;
use std::path::Path;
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
    // Without a schema, the manifest is where one would be named.
    let manifest =
        env::var_os("CARGO_MANIFEST_DIR").map(|root| Path::new(&root).join("Cargo.toml"));
    let manifest = manifest.filter(|manifest| manifest.is_absolute() && manifest.is_file());
    let files = schema.map_or(manifest.as_slice(), Schema::files);
    let files = files.iter().filter_map(|file| file.to_str());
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
