//! The sample jobs, one to a file.

pub mod bank_accounts;
pub mod bean_validating;
pub mod budget_statement;
pub mod classifier;
pub mod composite;
pub mod cursor_data_source;
pub mod delimited_file;
pub mod even_or_odd;
pub mod export_clients;
pub mod fixed_length;
pub mod hello_world;
pub mod import_clients;
pub mod manual;
pub mod model;
pub mod multiple_file;
pub mod multiple_formats_file;
pub mod multiple_line_file;
pub mod paginator_data_source;
pub mod point_sheet;
pub mod setup;
pub mod validating;
pub mod validating_script;
