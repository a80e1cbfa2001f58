use csv::{ReaderBuilder, StringRecord, WriterBuilder};
use peers::{Client, Result, convert_files};
use std::io::{BufWriter, Write, stderr};

const BUFFER: usize = 1 << 16;

fn main() -> Result<()> {
    convert_files(|input, output| {
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .buffer_capacity(BUFFER)
            .from_reader(input);
        let mut writer = WriterBuilder::new()
            .has_headers(false)
            .delimiter(b';')
            .buffer_capacity(BUFFER)
            .from_writer(output);
        let mut rejects = BufWriter::new(stderr());
        let mut record = StringRecord::new();
        while reader.read_record(&mut record)? {
            match record.deserialize::<Client<&str>>(None) {
                Ok(client) => writer.serialize(client)?,
                Err(error) => writeln!(rejects, "{error}: {record:?}")?,
            }
        }
        Ok(writer.flush()?)
    })
}
