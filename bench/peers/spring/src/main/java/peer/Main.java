package peer;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.springframework.batch.core.step.Step;

/** Takes the same job names and {@code name=value} parameters as the {@code jobs} program. */
public final class Main {
    public static void main(String[] args) throws Exception {
        Map<String, Path> paths = new HashMap<>();
        for (int i = 1; i < args.length; i++) {
            String[] pair = args[i].split("=", 2);
            paths.put(pair[0], Path.of(pair[1]));
        }
        Path input = paths.get("input");
        Path folder = paths.get("output_dir");
        try (var database = new HikariDataSource()) {
            database.setJdbcUrl(System.getenv("JDBC_URL"));
            database.setMinimumIdle(1);
            var batch = new Batch(database);
            if (args[0].equals("setupJob")) {
                batch.createTables();
                return;
            }
            Step step = switch (args[0]) {
                case "helloWorld" -> batch.tasklet(() -> System.out.println("Hello, World!"));
                case "delimitedFileJob" -> Clients.delimited(batch, input, folder);
                case "fixedLengthJob" -> Clients.fixedLength(batch, input, folder);
                case "importClientsJob" -> Clients.load(batch, input);
                case "pointSheetJob" -> PointSheets.step(batch, folder);
                default -> throw new IllegalArgumentException("unknown job " + args[0]);
            };
            batch.run(args[0], step);
        }
        if (folder != null) {
            sync(folder);
        }
    }

    /** One sync at the end costs the peer less than {@code forceSync}, which syncs every chunk. */
    private static void sync(Path folder) throws Exception {
        try (var files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                try (var channel = FileChannel.open(file)) {
                    channel.force(true);
                }
            }
        }
    }
}
