//! `#[job]`: a function that can be launched by name.

mod param;

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;

use syn::spanned::Spanned;
use syn::{Expr, Type};

use crate::emit::{self, located, name_of, option};
use crate::errors::Errors;
use crate::function::{Function, START_LIMIT, above_zero, doc_text};
use crate::options::{Examples, Options};
use crate::types;
use param::Param;

const OPTIONS: &Examples = &["name = \"payroll\"", "repeatable", "start_limit = 3"];

struct Job<'a> {
    name: String,
    repeatable: bool,
    start_limit: Option<Expr>,
    params: Vec<Param<'a>>,
}

pub(crate) fn attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    Function::expand(
        "job",
        &["param", "doc"],
        &options,
        item,
        |function, errors| {
            let job = parse(options.clone(), function, errors);
            check(function, errors);
            expand(&job, function, errors)
        },
    )
}

fn parse<'a>(tokens: TokenStream, function: &'a Function, errors: &Errors) -> Job<'a> {
    let options = Options::parse("job", tokens, OPTIONS, errors);
    let name = options.text("name").map(|written| {
        let name = written.value();
        if name.starts_with('-')
            || name.contains(|letter: char| letter.is_whitespace() || letter == '=')
        {
            errors.on(
                written,
                "a job's name is one word on the command line; write it without spaces, `=` or \
                 a leading `-`",
            );
        }
        name
    });
    Job {
        name: name.unwrap_or_else(|| name_of(&function.signature.ident).to_lower_camel_case()),
        repeatable: options.flag("repeatable").is_some(),
        start_limit: options.count("start_limit"),
        params: function
            .arguments()
            .skip(1)
            .filter_map(|argument| Param::parse(argument, errors))
            .collect(),
    }
}

fn check(function: &Function, errors: &Errors) {
    const FIRST: &str =
        "a job's first argument is `job: &Job`, which it passes to its steps; add it";
    match function.arguments().next() {
        Some(first) if matches!(types::bare(&first.ty), Type::Reference(reference) if reference.mutability.is_none()) =>
            {}
        Some(first)
            if types::is_named("Job", types::behind_mut(&first.ty).unwrap_or(&first.ty)) =>
        {
            errors.on(
                &first.ty,
                "a job is shared with its steps; take it as `&Job`",
            )
        }
        Some(first) => errors.on(&first.pat, FIRST),
        None => errors.on(&function.signature.ident, FIRST),
    }
    if let Some(parameter) = types::parameters(&function.signature.generics).next() {
        errors.on(
            parameter,
            "a job is launched by its name alone, so it can't be generic; call a generic \
             function from it",
        );
    }
}

fn expand(job: &Job, function: &Function, errors: &Errors) -> TokenStream {
    let Job {
        name,
        repeatable,
        start_limit,
        params,
    } = job;
    let (ident, visibility, help) = (
        &function.signature.ident,
        &function.visibility,
        doc_text(&function.attributes),
    );
    let checks = start_limit
        .as_ref()
        .map(|limit| above_zero(limit, START_LIMIT, errors));
    let (start_limit, specs, values) = (
        option(start_limit.as_ref()),
        params.iter().map(Param::spec),
        params.iter().map(Param::value),
    );
    let run = match function.arguments().next().filter(|_| !errors.any()) {
        Some(first) => {
            let (result, first) = (function.result(), located(code!(job), first.ty.span()));
            code!(<#result as __rt::JobOutcome>::into_result(#ident(#first, #(#values),*)))
        }
        None => code!(__rt::Ok(())),
    };
    let namesake = emit::namesake(
        visibility,
        ident,
        &format!("The job `{name}`, which calls [`{ident}()`]."),
    );
    let items = emit::scoped(code! {
        #checks

        impl #ident {
            /// The job's name, options and parameters.
            #visibility const JOB: __rt::JobDefinition = {
                let mut definition = __rt::JobDefinition::new(#name, |job, params| #run);
                definition.help = #help;
                definition.module = ::core::module_path!();
                definition.repeatable = #repeatable;
                definition.start_limit = #start_limit;
                definition.params = const { &[#(#specs),*] };
                definition
            };
        }

        __rt::inventory::submit!(#ident::JOB);
    });
    code!(#namesake #items)
}
