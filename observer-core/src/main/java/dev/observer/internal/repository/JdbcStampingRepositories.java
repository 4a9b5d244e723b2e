package dev.observer.internal.repository;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.selection.TablePattern;
import dev.observer.repository.StampingRepositories;
import dev.observer.repository.StampingRepository;
import java.sql.Connection;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.JdbcTemplate;

/** The repositories of one DataSource. Those of one table share what is known of it. */
public final class JdbcStampingRepositories implements StampingRepositories {

    private final Environs environs;
    private final Map<String, StampingRepository> repositories = new ConcurrentHashMap<>();

    /**
     * Makes no connection.
     *
     * @param dataSource the one that the application's transactions are on
     * @param clock null for the database's own
     */
    public JdbcStampingRepositories(
            DataSource dataSource,
            SqlFunction<Connection, TableDialect> dialect,
            SchemaClock schemaClock,
            Settings settings,
            @Nullable Clock clock) {
        this.environs = new Environs(new JdbcTemplate(dataSource), dialect, schemaClock, settings, clock);
    }

    @Override
    public StampingRepository table(String name) {
        TablePattern table = TablePattern.parse("StampingRepositories.table", name);
        if (table.hasWildcard()) {
            throw new InvalidDataAccessApiUsageException(
                    "A repository is for one table, but \"" + name + "\" is a pattern. Name the table.");
        }
        return repositories.computeIfAbsent(
                table.toString(), key -> new JdbcStampingRepository(new TableAccess(environs, table)));
    }

    record Environs(
            JdbcTemplate jdbc,
            SqlFunction<Connection, TableDialect> dialect,
            SchemaClock schemaClock,
            Settings settings,
            @Nullable Clock clock) {}
}
