use peers::{Client, Result, convert_files};
use spring_batch_rs::{
    core::{
        job::{Job, JobBuilder},
        step::StepBuilder,
    },
    item::csv::{csv_reader::CsvItemReaderBuilder, csv_writer::CsvItemWriterBuilder},
};

fn main() -> Result<()> {
    convert_files(|input, output| {
        let reader = CsvItemReaderBuilder::<Client<String>>::new()
            .has_headers(false)
            .from_reader(input);
        let writer = CsvItemWriterBuilder::new()
            .delimiter(b';')
            .from_writer(output);
        let step = StepBuilder::new("convert")
            .chunk::<Client<String>, Client<String>>(1000)
            .reader(&reader)
            .writer(&writer)
            .build();
        JobBuilder::new().start(&step).build().run()?;
        Ok(())
    })
}
