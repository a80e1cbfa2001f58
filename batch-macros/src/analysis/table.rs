//! One table's columns and keys, as its definition and later alterations leave them.

use sqlparser::ast::{
    AlterColumnOperation, AlterTableOperation, ColumnDef, ColumnOption, CreateTable, DataType,
    Expr, Ident, IndexColumn, MySQLColumnPosition, SqliteTableOption, TableConstraint,
};

use super::column::{SERIAL_TYPES, Shape};
use super::tokens::{last_part, listed, same};
use super::{Class, Column};

const PRIMARY: &str = "pkey";

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// The primary key, unique constraints and full unique indexes.
    pub unique_keys: Vec<Vec<String>>,
    /// For each key, the names that it may be dropped by.
    key_names: Vec<Vec<String>>,
    /// Columns with a default, which stay optional if they are made `not null`.
    defaulted: Vec<String>,
    /// Its name when it was created, which PostgreSQL builds the names of keys from.
    name: String,
    /// Made from a query, so its keys are those of other tables.
    pub is_view: bool,
    /// SQLite leaves computed columns out of an insert that lists no columns.
    pub(super) has_computed_columns: bool,
}

impl Table {
    /// `None`, here and below, if the definition can't be followed.
    pub(super) fn new(create: &CreateTable, domains: &[String]) -> Option<Self> {
        let mut table = Self {
            name: last_part(&create.name).to_owned(),
            ..Self::default()
        };
        for definition in &create.columns {
            table.add_column(definition, None, domains)?;
        }
        for constraint in &create.constraints {
            table.add_constraint(constraint)?;
        }
        let primary = table
            .key_names
            .iter()
            .position(|names| names.iter().any(|name| name == "primary"));
        if let Some([key]) = primary.map(|index| &table.unique_keys[index][..]) {
            let index = table.index_of(key)?;
            let is_rowid = create.columns[index].data_type == DataType::Integer(None)
                && !create
                    .sqlite_table_options
                    .options
                    .contains(&SqliteTableOption::WithoutRowid);
            table.columns[index].required &= !is_rowid;
        }
        Some(table)
    }

    pub(super) fn view(mut shape: Shape) -> Option<Self> {
        shape
            .columns
            .iter_mut()
            .for_each(|column| column.required = false);
        shape.complete.then(|| Self {
            columns: shape.columns,
            is_view: true,
            ..Self::default()
        })
    }

    pub(super) fn alter(
        &mut self,
        operation: &AlterTableOperation,
        domains: &[String],
    ) -> Option<()> {
        use AlterTableOperation as Alter;
        match operation {
            Alter::AddColumn { column_def, .. }
                if self.index_of(&column_def.name.value).is_some() => {}
            Alter::AddColumn {
                column_def,
                column_position,
                ..
            } => self.add_column(column_def, column_position.as_ref(), domains)?,
            Alter::DropColumn {
                column_names,
                if_exists,
                ..
            } => {
                for name in column_names {
                    match self.index_of(&name.value) {
                        Some(index) => drop(self.columns.remove(index)),
                        None if *if_exists => {}
                        None => return None,
                    }
                    // MySQL keeps the rest of such a key, and PostgreSQL drops it.
                    self.unique_keys
                        .iter_mut()
                        .for_each(|key| key.retain(|part| !same(part, &name.value)));
                    self.remove_keys(|columns, _| columns.is_empty());
                }
            }
            Alter::RenameColumn {
                old_column_name,
                new_column_name,
            } => drop(self.rename_column(old_column_name, new_column_name)?),
            Alter::ChangeColumn {
                old_name,
                new_name: name,
                data_type,
                options,
                column_position,
            }
            | Alter::ModifyColumn {
                col_name: old_name @ name,
                data_type,
                options,
                column_position,
            } => {
                let index = self.rename_column(old_name, name)?;
                self.columns[index] = self.column(
                    name,
                    data_type,
                    options.iter().map(|option| (None, option)),
                    domains,
                )?;
                self.place(index, column_position.as_ref())?;
            }
            Alter::AlterColumn { column_name, op } => self.alter_column(column_name, op)?,
            Alter::AddConstraint { constraint, .. } => self.add_constraint(constraint)?,
            Alter::DropConstraint { name, .. } | Alter::DropIndex { name } => {
                self.drop_key(&name.value)
            }
            Alter::DropPrimaryKey { .. } => self.drop_key("primary"),
            Alter::RenameConstraint { old_name, new_name } => {
                let names = self.key_names.iter_mut().flatten();
                names
                    .filter(|name| same(name, &old_name.value))
                    .for_each(|name| name.clone_from(&new_name.value));
            }
            _ => {}
        }
        Some(())
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.is(name))
    }

    fn add_column(
        &mut self,
        definition: &ColumnDef,
        position: Option<&MySQLColumnPosition>,
        domains: &[String],
    ) -> Option<()> {
        let options = definition
            .options
            .iter()
            .map(|option| (option.name.as_ref(), &option.option));
        let column = self.column(&definition.name, &definition.data_type, options, domains)?;
        self.columns.push(column);
        self.place(self.columns.len() - 1, position)
    }

    fn place(&mut self, index: usize, position: Option<&MySQLColumnPosition>) -> Option<()> {
        let column = self.columns.remove(index);
        let index = match position {
            Some(MySQLColumnPosition::First) => 0,
            Some(MySQLColumnPosition::After(other)) => self.index_of(&other.value)? + 1,
            None => index,
        };
        self.columns.insert(index, column);
        Some(())
    }

    /// Describes a column, and records the keys declared on it.
    fn column<'a>(
        &mut self,
        name: &Ident,
        data_type: &DataType,
        options: impl Iterator<Item = (Option<&'a Ident>, &'a ColumnOption)>,
        domains: &[String],
    ) -> Option<Column> {
        let type_name = match data_type {
            DataType::Custom(name, _) => last_part(name),
            _ => "",
        };
        let mut not_null =
            listed(SERIAL_TYPES, type_name) || domains.iter().any(|domain| same(domain, type_name));
        // MySQL gives an enum its first value.
        let mut is_filled = not_null || matches!(data_type, DataType::Enum(..));
        let mut is_computed = false;
        for (constraint, option) in options {
            let mut add_key = |kind| {
                self.push_key(
                    constraint.map(|name| name.value.as_str()),
                    vec![name.value.clone()],
                    kind,
                )
            };
            match option {
                ColumnOption::NotNull => not_null = true,
                ColumnOption::PrimaryKey(_) => {
                    not_null = true;
                    add_key(PRIMARY);
                }
                ColumnOption::Unique(_) => add_key("key"),
                ColumnOption::Generated {
                    generation_expr: Some(_),
                    ..
                } => is_computed = true,
                ColumnOption::Generated { .. } | ColumnOption::Identity(_) => {
                    (not_null, is_filled) = (true, true)
                }
                ColumnOption::DialectSpecific(tokens)
                    if tokens
                        .iter()
                        .any(|token| listed("auto*", &token.to_string())) =>
                {
                    (not_null, is_filled) = (true, true);
                }
                ColumnOption::Default(_) => is_filled = true,
                ColumnOption::Invisible => return None,
                _ => {}
            }
        }
        self.has_computed_columns |= is_computed;
        self.defaulted.extend(is_filled.then(|| name.value.clone()));
        Some(Column {
            class: Class::of(data_type),
            nullable: !not_null && !is_computed,
            required: not_null && !is_filled && !is_computed,
            ..Column::unknown(&name.value)
        })
    }

    fn rename_column(&mut self, old: &Ident, new: &Ident) -> Option<usize> {
        let index = self.index_of(&old.value)?;
        let names = self
            .unique_keys
            .iter_mut()
            .flatten()
            .chain(&mut self.defaulted)
            .chain([&mut self.columns[index].name]);
        names
            .filter(|name| same(name, &old.value))
            .for_each(|name| name.clone_from(&new.value));
        Some(index)
    }

    fn alter_column(&mut self, name: &Ident, operation: &AlterColumnOperation) -> Option<()> {
        let index = self.index_of(&name.value)?;
        let column = &mut self.columns[index];
        let was_null_by_default =
            column.nullable && !self.defaulted.iter().any(|other| column.is(other));
        match operation {
            AlterColumnOperation::SetNotNull => {
                (column.nullable, column.required) = (false, column.required || was_null_by_default)
            }
            AlterColumnOperation::DropNotNull => (column.nullable, column.required) = (true, false),
            AlterColumnOperation::SetDefault { .. } | AlterColumnOperation::AddGenerated { .. } => {
                column.required = false;
                self.defaulted.push(name.value.clone());
            }
            AlterColumnOperation::DropDefault => {
                column.required = !column.nullable;
                self.defaulted.retain(|other| !column.is(other));
            }
            AlterColumnOperation::SetDataType { data_type, .. } => {
                column.class = Class::of(data_type)
            }
            AlterColumnOperation::GenericOptions { .. } => {}
        }
        Some(())
    }

    fn add_constraint(&mut self, constraint: &TableConstraint) -> Option<()> {
        match constraint {
            TableConstraint::Unique(key) => {
                let name = key.index_name.as_ref().or(key.name.as_ref());
                self.add_key(name.map(|name| name.value.as_str()), &key.columns, "key");
            }
            TableConstraint::PrimaryKey(key) => {
                self.add_key(
                    key.name.as_ref().map(|name| name.value.as_str()),
                    &key.columns,
                    PRIMARY,
                );
                for part in &key.columns {
                    let name = key_column(&part.column.expr)?;
                    self.alter_column(&Ident::new(name), &AlterColumnOperation::SetNotNull)?;
                }
            }
            TableConstraint::PrimaryKeyUsingIndex(_) => return None,
            _ => {}
        }
        Some(())
    }

    /// Records a key, unless it is on an expression.
    pub(super) fn add_key(&mut self, name: Option<&str>, parts: &[IndexColumn], kind: &str) {
        let column = |part: &IndexColumn| {
            Some(
                self.columns[self.index_of(key_column(&part.column.expr)?)?]
                    .name
                    .clone(),
            )
        };
        if let Some(columns) = parts.iter().map(column).collect() {
            self.push_key(name, columns, kind);
        }
    }

    /// `kind` is the suffix of the name that PostgreSQL gives a key that has none.
    fn push_key(&mut self, name: Option<&str>, columns: Vec<String>, kind: &str) {
        let table = &self.name;
        self.key_names.push(match name {
            Some(name) if kind == PRIMARY => vec![name.to_owned(), "primary".to_owned()],
            None if kind == PRIMARY => vec![format!("{table}_{kind}"), "primary".to_owned()],
            Some(name) => vec![name.to_owned()],
            None => vec![
                format!("{table}_{}_{kind}", columns.join("_")),
                columns.first().cloned().unwrap_or_default(),
            ],
        });
        self.unique_keys.push(columns);
    }

    pub(super) fn drop_key(&mut self, name: &str) {
        self.remove_keys(|_, names| names.iter().any(|known| same(known, name)));
    }

    fn remove_keys(&mut self, is_gone: impl Fn(&[String], &[String]) -> bool) {
        let keys = self.unique_keys.drain(..).zip(self.key_names.drain(..));
        (self.unique_keys, self.key_names) = keys
            .filter(|(columns, names)| !is_gone(columns, names))
            .unzip();
    }
}

fn key_column(part: &Expr) -> Option<&str> {
    match part {
        Expr::Identifier(name) => Some(&name.value),
        Expr::Collate { expr, .. } | Expr::Nested(expr) => key_column(expr),
        // MySQL's key on a prefix, `email(20)`, reads as a call.
        Expr::Function(call)
            if call
                .args
                .to_string()
                .trim_matches(['(', ')'])
                .parse::<u32>()
                .is_ok() =>
        {
            Some(last_part(&call.name))
        }
        _ => None,
    }
}
