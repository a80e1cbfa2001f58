package peer;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Locale;
import javax.sql.DataSource;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.configuration.support.MapJobRegistry;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParametersBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.ChunkOrientedStepBuilder;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.infrastructure.item.database.ItemPreparedStatementSetter;
import org.springframework.batch.infrastructure.item.database.JdbcBatchItemWriter;
import org.springframework.batch.infrastructure.item.database.builder.JdbcBatchItemWriterBuilder;
import org.springframework.batch.infrastructure.item.file.builder.FlatFileItemWriterBuilder;
import org.springframework.batch.infrastructure.item.file.transform.LineAggregator;
import org.springframework.batch.infrastructure.repeat.RepeatStatus;
import org.springframework.batch.infrastructure.support.DatabaseType;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.FileSystemResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** A JDBC job repository, wired without an application context to keep the start short. */
final class Batch {
    /** The default prefix could clash with the tables of the framework under test. */
    private static final String PREFIX = "SPRING_";

    final DataSource database;
    private final JdbcTransactionManager transactions;
    private final JobRepository repository;

    Batch(DataSource database) throws Exception {
        this.database = database;
        transactions = new JdbcTransactionManager(database);
        var factory = new JdbcJobRepositoryFactoryBean();
        factory.setDataSource(database);
        factory.setTransactionManager(transactions);
        factory.setTablePrefix(PREFIX);
        factory.afterPropertiesSet();
        repository = factory.getObject();
    }

    void createTables() throws Exception {
        String dialect = DatabaseType.fromMetaData(database).getProductName().toLowerCase(Locale.ROOT);
        String schema = new ClassPathResource("org/springframework/batch/core/schema-" + dialect + ".sql")
                .getContentAsString(StandardCharsets.UTF_8)
                .replace("BATCH_", PREFIX);
        var populator = new ResourceDatabasePopulator(new ByteArrayResource(schema.getBytes(StandardCharsets.UTF_8)));
        // The schema has no "if not exists", and a database may be prepared twice.
        populator.setContinueOnError(true);
        populator.execute(database);
    }

    Step tasklet(Runnable work) {
        return new StepBuilder("step", repository)
                .tasklet((contribution, context) -> {
                    work.run();
                    return RepeatStatus.FINISHED;
                }, transactions)
                .build();
    }

    <I, O> ChunkOrientedStepBuilder<I, O> chunks(int size) {
        return new StepBuilder("step", repository).<I, O>chunk(size).transactionManager(transactions);
    }

    static <T> FlatFileItemWriterBuilder<T> file(Path path, LineAggregator<T> format) {
        return new FlatFileItemWriterBuilder<T>()
                .name(path.getFileName().toString())
                .resource(new FileSystemResource(path))
                .lineAggregator(format);
    }

    <T> JdbcBatchItemWriter<T> statement(String sql, ItemPreparedStatementSetter<T> setter) {
        return new JdbcBatchItemWriterBuilder<T>()
                .dataSource(database)
                .sql(sql)
                .itemPreparedStatementSetter(setter)
                .assertUpdates(false)
                .build();
    }

    void run(String name, Step step) throws Exception {
        var operator = new TaskExecutorJobOperator();
        operator.setJobRepository(repository);
        operator.setJobRegistry(new MapJobRegistry());
        operator.afterPropertiesSet();
        var parameters = new JobParametersBuilder().addLong("run", System.currentTimeMillis());
        var run = operator.start(new JobBuilder(name, repository).start(step).build(), parameters.toJobParameters());
        if (run.getStatus() != BatchStatus.COMPLETED) {
            throw new IllegalStateException(run.getExitStatus().toString());
        }
    }
}
