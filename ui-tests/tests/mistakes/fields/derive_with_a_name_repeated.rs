use batch_runtime::prelude::*;

#[derive(Field)]
enum Account {
    #[field(rename = "S")]
    Silver,
    #[field(rename = "S")]
    Student,
}

fn main() {}
