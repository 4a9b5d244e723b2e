package dev.observer.setup;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseObserver;
import dev.observer.internal.config.Settings;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.repository.JdbcStampingRepositories;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.repository.StampingRepositories;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/**
 * A DataSource with its observer, for an application without Spring Boot. Closing it delivers what was committed, and
 * leaves the pool open.
 *
 * <pre>{@code
 * ObservedDatabase database = ObservedDatabase.of(pool).tables("orders").start();
 * database.observer().subscribe(event -> log.info("{}", event));
 * new JdbcTemplate(database.dataSource()).update("DELETE FROM orders");
 * }</pre>
 */
public final class ObservedDatabase implements AutoCloseable {
    private static final Duration SHUTDOWN = Duration.ofSeconds(30);

    private final Engine engine;
    private final StampingRepositories repositories;

    private ObservedDatabase(Engine engine, Settings settings) {
        this.engine = engine;
        this.repositories =
                new JdbcStampingRepositories(engine.dataSource(), engine::tables, engine.clock(), settings, null);
    }

    public static Builder of(DataSource pool) {
        return new Builder(pool);
    }

    /** The DataSource that the application must use in place of the pool. */
    public DataSource dataSource() {
        return engine.dataSource();
    }

    public DatabaseObserver observer() {
        return engine.observer();
    }

    public StampingRepositories repositories() {
        return repositories;
    }

    @Override
    public void close() {
        engine.lifecycle().stop(SHUTDOWN);
        engine.lifecycle().close();
    }

    /** Each method sets what the {@code observer.*} property of its name does. All else has its default. */
    public static final class Builder {
        private final DataSource pool;
        private List<TablePattern> tables = List.of();
        private List<TablePattern> excludedTables = List.of();
        private List<ColumnPattern> excludedColumns = List.of();
        private List<TablePattern> keysOnly = List.of();
        private String prefix = "observer";

        private Builder(DataSource pool) {
            this.pool = requireNonNull(pool, "The DataSource must not be null");
        }

        public Builder tables(String... patterns) {
            tables = TablePattern.parseAll("tables()", List.of(patterns));
            return this;
        }

        public Builder excludeTables(String... patterns) {
            excludedTables = TablePattern.parseAll("excludeTables()", List.of(patterns));
            return this;
        }

        public Builder excludeColumns(String... patterns) {
            excludedColumns = ColumnPattern.parseAll("excludeColumns()", List.of(patterns));
            return this;
        }

        public Builder keysOnly(String... patterns) {
            keysOnly = TablePattern.parseAll("keysOnly()", List.of(patterns));
            return this;
        }

        public Builder prefix(String prefix) {
            this.prefix = prefix;
            return this;
        }

        /**
         * Checks the settings against the database, and begins to observe.
         *
         * @throws IllegalArgumentException for a setting that cannot work
         */
        public ObservedDatabase start() {
            Settings settings = Settings.defaults(
                    new Selection(List.of(), excludedTables, keysOnly, excludedColumns)
                            .with(new TableFilter(tables, List.of())),
                    prefix);
            Engine engine = new Engine("dataSource", pool, settings);
            try {
                engine.lifecycle().start();
            } catch (RuntimeException failure) {
                Cleanup.after(failure, engine.lifecycle()::close);
                throw failure;
            }
            return new ObservedDatabase(engine, settings);
        }
    }
}
