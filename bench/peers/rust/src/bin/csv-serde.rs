use csv::{ReaderBuilder, StringRecord, WriterBuilder};
use jiff::civil::{Date, DateTime};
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
        macro_rules! copy {
            ($shape:ty) => {
                while reader.read_record(&mut record)? {
                    match record.deserialize::<$shape>(None) {
                        Ok(item) => writer.serialize(item)?,
                        Err(error) => writeln!(rejects, "{error}: {record:?}")?,
                    }
                }
            };
        }
        match std::env::args().nth(3).as_deref() {
            Some("wide") => copy!([Client<&str>; 10]),
            Some("owned") => copy!(Client<String>),
            Some("dated") => copy!((i64, Date, Date, DateTime)),
            _ => copy!(Client<&str>),
        }
        Ok(writer.flush()?)
    })
}
