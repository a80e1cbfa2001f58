//! The statement's value, beside the constants that check it.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;

use super::parse::Sql;
use crate::analysis::{Analysis, analyse};
use crate::emit::{constant, eliding_to, name_of, option, refuse};
use crate::errors::{Errors, repeats};
use crate::schema;

pub(super) fn expand(sql: &Sql, errors: &Errors) -> TokenStream {
    let Sql {
        record,
        text,
        values,
    } = sql;
    let schema = schema::load(text.span(), errors);
    let watch = schema::watch(schema.as_deref());
    let analysis = analyse(&text.value(), schema.as_deref());
    for (_, (name, _)) in repeats(values, |(a, _), (b, _)| name_of(a) == name_of(b)) {
        errors.on(name, format_args!("`{name}` is given twice; remove one"));
    }
    let analysis = match analysis {
        Ok(analysis) if analysis.is_query && record.is_none() => {
            errors.on(
                text,
                "a query names the record that its rows fill, as in `sql!(Client, \"select ...\")`",
            );
            None
        }
        Ok(analysis) => Some(analysis),
        Err(mistakes) => {
            mistakes.iter().for_each(|mistake| errors.on(text, mistake));
            None
        }
    };
    let used = values.iter().map(|(_, value)| value);
    let Some(analysis) = analysis else {
        let stand_in = errors.last_as_value();
        return code!(use ::batch_runtime::__private as __rt; #watch #(let _ = &#used;)* #stand_in);
    };

    let checks = checks(sql, &analysis);
    let ty = record
        .as_ref()
        .map_or_else(|| code!(()), |record| eliding_to(code!('static), record));
    let kind = if analysis.is_query {
        code!(Select)
    } else {
        code!(Statement)
    };
    let order = (analysis.is_query && analysis.ordered).then(|| code!(.with_own_order()));
    let binds = values.iter().map(|(name, value)| {
        let name = name_of(name);
        // Printing a syntax tree adds the parentheses that `&` needs, and no others.
        let mut lent: syn::ExprReference = syn::parse_quote_spanned!(value.span()=> &());
        *lent.expr = value.clone();
        quote_spanned!(value.span()=> .bind(#name, #lent))
    });
    code! {
        use ::batch_runtime::__private as __rt;
        #watch
        #checks
        ::batch_runtime::sql::#kind::<#ty>::unchecked(#text) #order #(#binds)*
    }
}

fn checks(sql: &Sql, analysis: &Analysis) -> TokenStream {
    let Sql {
        record,
        text,
        values,
    } = sql;
    let shape = record
        .as_ref()
        .map(|record| code!(<#record as __rt::Record>::SHAPE));
    let names: Vec<_> = values.iter().map(|(name, _)| name_of(name)).collect();
    let fields = option(shape.as_ref().filter(|_| !analysis.is_query));
    let mut checks = vec![refuse(
        text.span(),
        code!(__rt::check_placeholders(#text, &[#(#names),*], #fields)),
    )];
    checks.extend(values.iter().zip(&names).map(|((ident, _), name)| {
        refuse(
            ident.span(),
            code!(__rt::check_value(#text, #name, &[#(#names),*], #fields)),
        )
    }));
    if let Some(shape) = shape.filter(|_| analysis.is_query) {
        let (columns, complete) = (
            analysis.columns.iter().map(schema::column),
            analysis.complete,
        );
        checks.push(refuse(
            text.span(),
            code!(__rt::check_columns(#shape, &[#(#columns),*], #complete)),
        ));
    }
    checks.into_iter().map(constant).collect()
}
