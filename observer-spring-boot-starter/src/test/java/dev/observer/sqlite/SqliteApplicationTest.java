package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseObserver;
import dev.observer.contract.CatchUpContract;
import dev.observer.contract.ListenerBeanContract;
import dev.observer.contract.LiveQueryContract;
import dev.observer.contract.SetUpContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class SqliteApplicationTest {
    @Nested
    class LiveQueries extends LiveQueryContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }

        @Test
        void refusesAVirtualTableButNotATableFunction() {
            database.execute(
                    "CREATE VIRTUAL TABLE docs USING fts5(body)", "CREATE VIEW found AS SELECT body FROM docs");
            DatabaseObserver observer = startWithTable().observer();
            assertThatThrownBy(() -> observer.watch("SELECT * FROM found", List.of(), FIRST, results::add))
                    .hasMessageContaining("docs, which is a virtual table");
            observer.watch("SELECT value FROM json_each(?)", List.of("[1]"), FIRST, results::add);
            assertThat(results).containsExactly(List.of("1"));
        }
    }

    @Nested
    class CatchingUp extends CatchUpContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }
    }

    @Nested
    class CatchingUpInDurableMode extends CatchUpContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase().durable();
        }
    }

    @Nested
    class ListenerBeans extends ListenerBeanContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }
    }

    @Nested
    class SetUps extends SetUpContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }

        @Override
        protected String countInstalled() {
            return "SELECT count(*) FROM (SELECT name FROM sqlite_master UNION SELECT name FROM sqlite_temp_master) WHERE name LIKE 'observer%'";
        }

        /** SQLite removes the write-ahead log when the last connection closes. */
        @Override
        protected long openConnections() {
            return Files.exists(((SqliteDatabase) database).file("app.db-wal")) ? 1 : 0;
        }
    }
}
