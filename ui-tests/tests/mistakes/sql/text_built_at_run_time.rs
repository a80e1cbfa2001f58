use batch_runtime::prelude::*;

fn run(tx: &mut Tx, _table: &str) -> Result<u64> {
    tx.execute(sql!(format!("delete from {_table}")))
}

fn main() {}
