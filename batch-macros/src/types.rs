//! What can be told about a type from the way it is written.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{
    GenericArgument, GenericParam, Generics, Ident, Lifetime, PathArguments, Type, WherePredicate,
    parse_quote,
};

/// Without parentheses, and without the invisible group that `macro_rules!` adds.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The `T` of a type written as `wrapper<T, ..>`.
pub(crate) fn inside<'a>(wrapper: &str, ty: &'a Type) -> Option<&'a Type> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == wrapper)?;
    match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}

pub(crate) fn is_named(name: &str, ty: &Type) -> bool {
    matches!(bare(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

/// The `T` of `&mut T`.
pub(crate) fn behind_mut(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Some(&reference.elem),
        _ => None,
    }
}

fn has_word(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => wanted(&word),
        TokenTree::Group(group) => has_word(group.stream(), wanted),
        _ => false,
    })
}

/// Whether it holds a keyword, such as the `static` of `'static`.
pub(crate) fn mentions(keyword: &str, ty: &Type) -> bool {
    has_word(ty.to_token_stream(), &|word| word == keyword)
}

/// The names of the type and const parameters.
pub(crate) fn parameters(generics: &Generics) -> impl Iterator<Item = &Ident> {
    generics
        .params
        .iter()
        .filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        })
}

/// Whether it depends on a type or const parameter, so that no free constant can name it.
pub(crate) fn is_generic(ty: &Type, generics: &Generics) -> bool {
    has_word(ty.to_token_stream(), &|word| {
        parameters(generics).any(|parameter| parameter == word)
    })
}

struct Relabel<'a> {
    declared: &'a Generics,
    name: &'a str,
}

impl VisitMut for Relabel<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self
            .declared
            .lifetimes()
            .any(|declared| declared.lifetime.ident == lifetime.ident)
        {
            *lifetime = Lifetime::new(self.name, lifetime.span());
        }
    }
}

/// The type with each of the `declared` lifetimes replaced by the one named.
pub(crate) fn with_lifetime(name: &str, ty: &Type, declared: &Generics) -> Type {
    let mut ty = ty.clone();
    Relabel { declared, name }.visit_type_mut(&mut ty);
    ty
}

/// The lifetime of the text that a record is read from.
pub(crate) const TEXT: &str = "'__text";

pub(crate) fn text_lifetime() -> Lifetime {
    Lifetime::new(TEXT, Span::call_site())
}

/// A user's struct or enum, as the subject of generated impls.
#[derive(Clone)]
pub(crate) struct Subject {
    pub generics: Generics,
    pub ty: Type,
}

impl Subject {
    pub fn new(name: &Ident, generics: &Generics) -> Self {
        let (_, arguments, _) = generics.split_for_impl();
        Self {
            ty: parse_quote!(#name #arguments),
            generics: generics.clone(),
        }
    }

    /// One of the subject's own types, as a free constant can name it.
    pub fn as_static(&self, ty: &Type) -> Type {
        with_lifetime("'static", ty, &self.generics)
    }

    /// One of the subject's own types, as [`Subject::reading`] names it.
    pub fn as_read(&self, ty: &Type) -> Type {
        with_lifetime(TEXT, ty, &self.generics)
    }

    /// The subject with all its lifetimes made [`TEXT`]. Were they kept apart, bounds that differ
    /// only in a lifetime would be ambiguous.
    pub fn reading(&self) -> Self {
        let mut generics = self.generics.clone();
        Relabel {
            declared: &self.generics,
            name: TEXT,
        }
        .visit_generics_mut(&mut generics);
        let others = generics
            .params
            .into_iter()
            .filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        let text = text_lifetime();
        generics.params = std::iter::once(parse_quote!(#text)).chain(others).collect();
        Self {
            generics,
            ty: self.as_read(&self.ty),
        }
    }

    pub fn bounded(&self, predicates: impl IntoIterator<Item = WherePredicate>) -> Self {
        let mut subject = self.clone();
        subject
            .generics
            .make_where_clause()
            .predicates
            .extend(predicates);
        subject
    }

    /// A bound that may be false: the compiler refuses a false bound unless it is higher-ranked.
    pub fn if_holds(&self, ty: &Type, bound: &TokenStream) -> WherePredicate {
        let ty = with_lifetime("'__any", ty, &self.generics);
        parse_quote!(for<'__any> #ty: #bound)
    }

    /// As [`Subject::if_holds`], for the runtime's trait that reads the type from [`TEXT`].
    pub fn if_readable(&self, ty: &Type, reading: TokenStream) -> WherePredicate {
        let (ty, text) = (self.as_read(ty), text_lifetime());
        parse_quote!(for<'__any> #ty: __rt::#reading<#text>)
    }

    /// A bound for a type that depends on a parameter. Other types are checked where they stand.
    pub fn if_generic(&self, ty: &Type, bound: &TokenStream) -> Option<WherePredicate> {
        is_generic(ty, &self.generics).then(|| parse_quote!(#ty: #bound))
    }

    pub fn implement(&self, name: TokenStream, body: TokenStream) -> TokenStream {
        let ((parameters, _, predicates), ty) = (self.generics.split_for_impl(), &self.ty);
        code! {
            #[automatically_derived]
            impl #parameters #name for #ty #predicates { #body }
        }
    }

    pub fn mark(&self, name: TokenStream) -> TokenStream {
        self.implement(name, TokenStream::new())
    }
}
