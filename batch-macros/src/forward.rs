//! The attributes on types only leave a note, and a hidden derive reads the notes together.
//!
//! Unlike an attribute, a derive sees the fields that `cfg` leaves, may have inert attributes such
//! as `#[key]`, and can't lose the user's item to an error.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Meta, MetaList, parse_quote};

use crate::errors::Errors;
use crate::options::{arguments, named};

const NOTE: &str = "__batch";
/// The note that lists the fields that have a `cfg`.
pub(crate) const CONDITIONAL: &str = "conditional";

pub(crate) fn to_derive(
    derive: &str,
    attribute: &str,
    options: TokenStream,
    item: TokenStream,
) -> TokenStream {
    Errors::around(|errors| {
        let Ok(mut input) = syn::parse2::<DeriveInput>(item.clone()) else {
            errors.at(Span::call_site(), misplaced(attribute));
            return item;
        };
        let is_composite = |other: &Attribute| {
            other
                .path()
                .segments
                .last()
                .is_some_and(|last| last.ident == "group" || last.ident == "classify")
        };
        if attribute == "validate" && input.attrs.iter().any(is_composite) {
            input.attrs.push(parse_quote!(#[validate(#options)]));
            return input.into_token_stream();
        }
        let is_fitting = match &input.data {
            Data::Struct(data) => {
                attribute != "classify" && matches!(data.fields, Fields::Named(_))
            }
            Data::Enum(_) => attribute == "classify",
            Data::Union(_) => false,
        };
        if !is_fitting {
            errors.at(Span::call_site(), misplaced(attribute));
            return item;
        }
        if named(&input.attrs, NOTE).next().is_none() {
            add_derive(&mut input, derive, errors);
        } else if notes(&input.attrs).any(|note| note.path.is_ident("group"))
            != (attribute == "group")
        {
            errors.at(
                Span::call_site(),
                "a `#[group]` has no layout of its own; put the layout on the struct of each part",
            );
            return item;
        }
        input.attrs.push(note(attribute, options));
        input.into_token_stream()
    })
}

fn misplaced(attribute: &str) -> String {
    match attribute {
        "classify" => "`#[classify]` goes on an enum, with one variant for each route".to_owned(),
        _ => format!(
            "`#[{attribute}]` goes on a struct with named fields, such as `struct Client {{ \
             name: String }}`"
        ),
    }
}

fn add_derive(input: &mut DeriveInput, derive: &str, errors: &Errors) {
    // An inert attribute must follow its derive, which must follow the other layouts.
    let rules: Vec<_> = input
        .attrs
        .extract_if(.., |attribute| attribute.path().is_ident("validate"))
        .collect();
    let derive = Ident::new(derive, Span::call_site());
    input
        .attrs
        .push(parse_quote!(#[derive(::batch_runtime::__private::#derive)]));
    input.attrs.extend(
        rules
            .iter()
            .map(|rule| note("validate", arguments(rule, errors))),
    );
    if let Data::Struct(data) = &input.data {
        let has_cfg = |field: &&syn::Field| {
            named(&field.attrs, "cfg")
                .chain(named(&field.attrs, "cfg_attr"))
                .next()
                .is_some()
        };
        let names = data.fields.iter().filter(has_cfg).map(|field| &field.ident);
        input.attrs.push(note(CONDITIONAL, quote!(#(#names),*)));
    }
}

fn note(attribute: &str, options: TokenStream) -> Attribute {
    let note = Ident::new(NOTE, Span::call_site());
    let attribute = Ident::new(attribute, Span::call_site());
    parse_quote!(#[#note(#attribute(#options))])
}

/// The attributes that were forwarded, each with its name and options.
pub(crate) fn notes(attributes: &[Attribute]) -> impl Iterator<Item = MetaList> {
    named(attributes, NOTE).filter_map(|note| match note.parse_args() {
        Ok(Meta::List(list)) => Some(list),
        _ => None,
    })
}

/// The options of the forwarded attribute of this name, which may be given once.
pub(crate) fn note_of(name: &str, attributes: &[Attribute], errors: &Errors) -> Option<MetaList> {
    let mut found = notes(attributes).filter(|note| note.path.is_ident(name));
    let first = found.next();
    for again in found {
        errors.on(
            again.path,
            format_args!("`#[{name}]` is given twice; put all its options in one"),
        );
    }
    first
}
