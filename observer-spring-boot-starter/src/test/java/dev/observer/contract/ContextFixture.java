package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeContext;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.util.List;

/** Writes under contexts, and who is credited with them. */
public abstract class ContextFixture extends ContractTest {

    protected static final String ONE_CONNECTION = "spring.datasource.hikari.maximum-pool-size=1";

    /** Changes one row of {@code t}. */
    protected interface Write {
        void run(Connection connection, int id) throws Exception;
    }

    protected static Write sql(String format) {
        return (connection, id) -> Sql.run(connection, format.formatted(id));
    }

    protected static List<String> users(TestApp app) {
        return app.events(RowChange.class).stream()
                .map(change -> change.context().getOrDefault("user", "nobody"))
                .toList();
    }

    protected static void as(String user, Write write, Connection connection, int id) throws Exception {
        try (ChangeContext ignored = ChangeContext.with("user", user)) {
            write.run(connection, id);
        }
    }

    /** Each write has its own context, or none, in autocommit mode and in a transaction that others write in too. */
    protected static void assertCredited(TestApp app, Write... writes) throws Exception {
        int id = 0;
        for (Write write : writes) {
            for (boolean autoCommit : List.of(true, false)) {
                try (Connection connection = app.connect()) {
                    connection.setAutoCommit(autoCommit);
                    as("a", write, connection, ++id);
                    as("b", sql("INSERT INTO t VALUES (%d, '')"), connection, ++id);
                    as("c", write, connection, ++id);
                    write.run(connection, ++id);
                    connection.setAutoCommit(true);
                }
                assertThat(users(app))
                        .as("write %d, autocommit %s", List.of(writes).indexOf(write), autoCommit)
                        .containsExactly("a", "b", "c", "nobody");
            }
        }
    }
}
