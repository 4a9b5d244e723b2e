package dev.observer.internal.state;

import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.io.ClassPathResource;

/**
 * Brings a database to the present format: by its numbered scripts, which a DBA can run instead, and then by
 * {@link RowConversion}. The format is written last, so the next start finishes a migration that was killed. A new database
 * takes the same steps.
 */
public final class Migrator {

    /** It is the same on every database. */
    public static final int FORMAT = 3;

    private static final Log LOG = LogFactory.getLog(Migrator.class);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(50);

    private Migrator() {}

    /** False if there was nothing to do. */
    public static boolean migrate(Migration migration) throws SQLException {
        Deadline deadline = Deadline.after(TIMEOUT);
        while (true) {
            try {
                return isDue(migration, migration.stored()) && migrateOnce(migration);
            } catch (SQLException failure) {
                if (!migration.mayPass(failure) || Thread.currentThread().isInterrupted()) {
                    throw failure;
                }
                if (deadline.hasPassed()) {
                    throw new SQLException(
                            migration.subject() + " could not be brought to format " + FORMAT + " within "
                                    + TIMEOUT.toSeconds() + "s. Stop the instances that run an older Observer, and end"
                                    + " the transactions that use its tables.",
                            failure.getSQLState(),
                            failure);
                }
                LockSupport.parkNanos(BETWEEN_ATTEMPTS.toNanos());
            }
        }
    }

    private static boolean migrateOnce(Migration migration) throws SQLException {
        Migration.Stored found = migration.exclusively(stored -> {
            if (isDue(migration, stored)) {
                if (!stored.scripted()) {
                    migration.runScripts();
                }
                if (migration.stored().format() < FORMAT) {
                    migration.atomically(() -> convert(migration));
                }
            }
            return stored;
        });
        if (found.format() > 0 && found.format() < FORMAT) {
            LOG.info(migration.subject() + " was upgraded to format " + FORMAT + ".");
        }
        return isDue(migration, found);
    }

    private static boolean convert(Migration migration) throws SQLException {
        RowConversion.run(migration.connection(), migration.schema());
        migration.convertOwnRows();
        migration.writeFormat();
        return true;
    }

    private static boolean isDue(Migration migration, Migration.Stored stored) {
        requireKnown(migration.subject(), stored.format());
        return !stored.scripted() || stored.format() < FORMAT;
    }

    /** Refuses a format that this release would misread. */
    public static void requireKnown(String subject, long format) {
        if (format > FORMAT) {
            throw new ConfigurationException(
                    subject + " was upgraded by a later release of Observer: it has format " + format
                            + ", and this release has format " + FORMAT + ".",
                    "Upgrade this application's Observer.");
        }
    }

    /** The numbered scripts that lie beside a class, from that of the format {@code first}. */
    public static List<String> scripts(Class<?> beside, int first) {
        return IntStream.rangeClosed(first, FORMAT)
                .mapToObj(format -> script(beside, "format-" + format))
                .toList();
    }

    public static String script(Class<?> beside, String name) {
        try {
            return new ClassPathResource(name + ".sql", beside).getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }
}
