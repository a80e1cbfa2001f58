package peer;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.database.builder.JdbcCursorItemReaderBuilder;
import org.springframework.batch.infrastructure.item.support.SingleItemPeekableItemReader;

final class PointSheets {
    private static final String RULE = "-".repeat(42);

    record Row(int registration, String name, LocalDateTime punch) {}

    record Employee(int registration, String name, List<LocalDateTime> punches) {
        List<Sheet> sheets() {
            var days = groupingBy(LocalDateTime::toLocalDate, TreeMap::new,
                    mapping((LocalDateTime at) -> at.toLocalTime().truncatedTo(ChronoUnit.MINUTES).toString(), toList()));
            var months = punches.stream().collect(groupingBy(YearMonth::from, TreeMap::new, days));
            return months.entrySet().stream().map(month -> new Sheet(this, month.getKey(), month.getValue())).toList();
        }
    }

    record Sheet(Employee employee, YearMonth month, Map<LocalDate, List<String>> days) {
        String text() {
            var text = new StringBuilder("Name: " + employee.name() + "\nRegistration: " + employee.registration()
                    + "\nMonth: " + month + "\nDate            In     Out      In     Out\n");
            days.forEach((day, times) -> text.append(day).append("   ").append(String.join("   ", times)).append('\n'));
            return text.append(RULE).toString();
        }

        String json() {
            return days.entrySet().stream()
                    .map(day -> "\"" + day.getKey() + "\":[\"" + String.join("\",\"", day.getValue()) + "\"]")
                    .collect(joining(",", "{", "}"));
        }
    }

    static Step step(Batch batch, Path folder) {
        var rows = new SingleItemPeekableItemReader<>(new JdbcCursorItemReaderBuilder<Row>()
                .name("punches")
                .dataSource(batch.database)
                .sql("select registration, name, date from employee left join point_registry"
                        + " on registration = employee_id order by registration, date")
                // PostgreSQL's driver streams only inside a transaction.
                .connectionAutoCommit(false)
                .fetchSize(10_000)
                .rowMapper((row, n) -> new Row(row.getInt(1), row.getString(2), row.getObject(3, LocalDateTime.class)))
                .build());
        var count = new AtomicLong();
        String now = LocalDateTime.now().format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm"));
        var report = Batch.file(folder.resolve("pointSheet.txt"), Sheet::text)
                .headerCallback(out -> out.write("POINT SHEETS\nGenerated " + now + "\n" + RULE))
                .footerCallback(out -> out.write("Sheets: " + count + "\n"))
                .build();
        var absent = Batch.<Integer>file(folder.resolve("employeeWithoutPointSheet.txt"), Object::toString).build();
        var table = batch.<Sheet>statement(
                "insert into point_sheet (employee_id, year, month, registry_points) values (?, ?, ?, ?)"
                        + " on conflict (employee_id, year, month) do update set registry_points = excluded.registry_points",
                (sheet, statement) -> {
                    statement.setInt(1, sheet.employee().registration());
                    statement.setInt(2, sheet.month().getYear());
                    statement.setInt(3, sheet.month().getMonthValue());
                    statement.setString(4, sheet.json());
                });
        return batch.<Employee, Employee>chunks(10)
                .reader(() -> nextEmployee(rows))
                .writer(employees -> {
                    var sheets = new Chunk<Sheet>();
                    var absentees = new Chunk<Integer>();
                    for (Employee employee : employees) {
                        sheets.addAll(employee.sheets());
                        if (employee.punches().isEmpty()) {
                            absentees.add(employee.registration());
                        }
                    }
                    count.addAndGet(sheets.size());
                    report.write(sheets);
                    table.write(sheets);
                    absent.write(absentees);
                })
                .stream(rows)
                .stream(report)
                .stream(absent)
                .build();
    }

    private static Employee nextEmployee(SingleItemPeekableItemReader<Row> rows) throws Exception {
        Row first = rows.peek();
        if (first == null) {
            return null;
        }
        var punches = new ArrayList<LocalDateTime>();
        while (rows.peek() != null && rows.peek().registration() == first.registration()) {
            LocalDateTime punch = rows.read().punch();
            if (punch != null) {
                punches.add(punch);
            }
        }
        return new Employee(first.registration(), first.name(), punches);
    }
}
