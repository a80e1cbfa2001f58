//! Pieces of generated code that several macros share.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Type, Visibility, parse_quote};

use crate::types::{self, Subject};

/// As `quote!`, but its local variables can't capture a name in the user's own expressions.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}

/// Keeps generated items out of the user's namespace, and lets them call the runtime `__rt`.
pub(crate) fn scoped(items: TokenStream) -> TokenStream {
    code! {
        const _: () = {
            use ::batch_runtime::__private as __rt;
            #items
        };
    }
}

/// An identifier as files, SQL and messages spell it.
pub(crate) fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub(crate) fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => code!(__rt::Some(#value)),
        None => code!(__rt::None),
    }
}

/// The type that shares a function's name, and holds what is generated for it.
pub(crate) fn namesake(visibility: &Visibility, name: &Ident, doc: &str) -> TokenStream {
    code! {
        #[doc = #doc]
        #[allow(non_camel_case_types, dead_code)]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #visibility struct #name {}
    }
}

/// The type with `lifetime` wherever its own is elided or hidden. A macro can't see a hidden
/// lifetime, but a function pointer's result takes that of its argument.
pub(crate) fn eliding_to(lifetime: TokenStream, ty: &Type) -> TokenStream {
    code!(<fn(&()) -> #ty as __rt::At<#lifetime>>::Type)
}

/// A statement for const context that fails at `span` unless the condition holds.
pub(crate) fn require(span: Span, condition: TokenStream, message: &str) -> TokenStream {
    let message = message.replace('{', "{{").replace('}', "}}");
    let fail = quote_spanned!(span=> ::core::panic!(#message));
    code!(if !(#condition) { #fail })
}

/// A statement for const context that fails at `span` if the runtime's check finds a mistake.
pub(crate) fn refuse(span: Span, check: TokenStream) -> TokenStream {
    let mistakes = Ident::new("mistakes", Span::mixed_site());
    let fail = quote_spanned!(span=> ::core::panic!("{}", #mistakes));
    code!(if let __rt::Some(#mistakes) = #check.text() { #fail })
}

/// Each check is a constant of its own, so that one failure doesn't hide the next.
pub(crate) fn constant(check: TokenStream) -> TokenStream {
    code!(const _: () = { #check };)
}

/// Checks that need the compiler's knowledge of types.
#[derive(Default)]
pub(crate) struct Checks {
    /// Items, which `cargo check` evaluates.
    pub free: TokenStream,
    /// Statements for a method of the subject, evaluated when its parameters are known.
    pub generic: TokenStream,
}

impl Checks {
    pub fn about(
        &mut self,
        subject: &Subject,
        ty: &Type,
        check: impl FnOnce(&Type) -> TokenStream,
    ) {
        let check = check(&subject.as_static(ty));
        if types::is_generic(ty, &subject.generics) {
            self.generic.extend(code!(const { #check };));
        } else {
            self.free.extend(constant(check));
        }
    }
}

/// Lets SQL that names the record serve it whatever its lifetimes.
pub(crate) fn same_record(subject: &Subject) -> TokenStream {
    let named = subject.as_static(&subject.ty);
    let outliving = subject
        .generics
        .type_params()
        .map(|parameter| &parameter.ident);
    subject
        .bounded(outliving.map(|name| parse_quote!(#name: 'static)))
        .mark(code!(__rt::SameRecord<#named>))
}

/// `impl Record`, around the body of `write`, which sees `line` and `writer`.
pub(crate) fn record(subject: &Subject, shape: TokenStream, write: TokenStream) -> TokenStream {
    subject.implement(code!(__rt::Record), code! {
        const SHAPE: &'static __rt::Shape = &#shape;

        #[inline(always)]
        fn write<__Writer: __rt::RowWriter>(&self, line: usize, writer: &mut __Writer) -> __rt::Result {
            #write
        }
    })
}

/// `impl FromRows`, around the body of `read`, which sees `line` and `cursor`.
pub(crate) fn from_rows(reading: &Subject, read: TokenStream) -> TokenStream {
    let text = types::text_lifetime();
    reading.implement(
        code!(__rt::FromRows<#text>),
        code! {
            #[inline(always)]
            fn read(line: usize, cursor: &mut __rt::Cursor<#text>) -> __rt::Result<Self> {
                #read
            }
        },
    )
}

/// `impl Validate`, around statements that return the first broken rule.
pub(crate) fn validate(subject: &Subject, statements: TokenStream) -> TokenStream {
    subject.implement(
        code!(__rt::Validate),
        code! {
            #[inline]
            fn validate(&self) -> __rt::Result {
                #statements
                __rt::Ok(())
            }
        },
    )
}

/// Validates what the reference points to, if its type has rules.
pub(crate) fn validate_if_able(reference: TokenStream) -> TokenStream {
    code!({
        use __rt::{WithRules as _, WithoutRules as _};
        (&__rt::Candidate(#reference)).check_rules()?;
    })
}

/// The value, as an expression that stands at `span`: rustc would show a mistake in the type of
/// generated code at the attribute.
pub(crate) fn located(value: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> { let __value = #value; __value })
}
