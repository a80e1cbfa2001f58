use batch_runtime::prelude::*;

#[step(chunk = 10)]
fn describe(number: u32) -> String {
    let parity = if number.is_multiple_of(2) {
        "par"
    } else {
        "impar"
    };
    format!("Item {number} é {parity}")
}

/// Says of each number from 0 to 10 whether it is even or odd.
#[job(repeatable)]
pub fn even_or_odd(job: &Job) -> Result {
    describe::run(job, iter(0..=10), stdout().text())?;
    Ok(())
}
