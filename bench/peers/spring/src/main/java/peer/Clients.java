package peer;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Types;
import java.util.Objects;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.infrastructure.item.ItemWriter;
import org.springframework.batch.infrastructure.item.file.builder.FlatFileItemReaderBuilder;
import org.springframework.batch.infrastructure.item.file.transform.DelimitedLineTokenizer;
import org.springframework.batch.infrastructure.item.file.transform.FieldSet;
import org.springframework.batch.infrastructure.item.file.transform.FixedLengthTokenizer;
import org.springframework.batch.infrastructure.item.file.transform.LineTokenizer;
import org.springframework.batch.infrastructure.item.file.transform.Range;
import org.springframework.core.io.FileSystemResource;

/** Mapping and formatting are written out, since reflection and String.format are far slower. */
final class Clients {
    record Client(String name, String nickname, Integer age, String email, BigDecimal salary) {
        static Client of(FieldSet fields) {
            String age = fields.readString(2);
            String salary = fields.readString(4);
            return new Client(fields.readString(0), fields.readString(1), age.isEmpty() ? null : Integer.valueOf(age),
                    fields.readString(3), salary.isEmpty() ? null : new BigDecimal(salary));
        }

        String delimited() {
            return quote(name) + ';' + quote(nickname) + ';' + text(age) + ';' + quote(email) + ';' + text(salary);
        }

        String fixedLength() {
            String amount = text(salary);
            return pad(name, 10) + pad(nickname, 10) + pad(text(age), 3) + pad(email, 26 - amount.length()) + amount;
        }
    }

    static Step delimited(Batch batch, Path input, Path folder) {
        var writer = Batch.file(folder.resolve("delimitedFile.txt"), Client::delimited);
        return step(batch, input, 0, new DelimitedLineTokenizer(), writer.build());
    }

    static Step fixedLength(Batch batch, Path input, Path folder) {
        var tokenizer = new FixedLengthTokenizer();
        tokenizer.setColumns(new Range(1, 10), new Range(11, 20), new Range(21, 23), new Range(24, 43), new Range(44, 49));
        var writer = Batch.file(folder.resolve("fixedLength.txt"), Client::fixedLength);
        return step(batch, input, 0, tokenizer, writer.build());
    }

    static Step load(Batch batch, Path input) {
        return step(batch, input, 1, new DelimitedLineTokenizer(), batch.statement(
                "insert into client_import (name, nickname, age, email, salary_range) values (?, ?, ?, ?, ?)",
                (client, statement) -> {
                    statement.setString(1, client.name());
                    statement.setString(2, client.nickname());
                    statement.setObject(3, client.age(), Types.INTEGER);
                    statement.setString(4, client.email());
                    statement.setBigDecimal(5, client.salary());
                }));
    }

    private static Step step(Batch batch, Path input, int headers, LineTokenizer tokenizer, ItemWriter<Client> writer) {
        var reader = new FlatFileItemReaderBuilder<Client>()
                .name("clients")
                .resource(new FileSystemResource(input))
                .linesToSkip(headers)
                .lineTokenizer(tokenizer)
                .fieldSetMapper(Client::of);
        return batch.<Client, Client>chunks(1000).reader(reader.build()).writer(writer).build();
    }

    private static String text(Object value) {
        return Objects.toString(value, "");
    }

    private static String quote(String text) {
        return text.indexOf(';') < 0 && text.indexOf('"') < 0 ? text : '"' + text.replace("\"", "\"\"") + '"';
    }

    private static String pad(String text, int width) {
        return text + " ".repeat(width - text.length());
    }
}
