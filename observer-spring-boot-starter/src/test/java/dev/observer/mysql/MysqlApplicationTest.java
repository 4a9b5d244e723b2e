package dev.observer.mysql;

import dev.observer.contract.CatchUpContract;
import dev.observer.contract.ContextContract;
import dev.observer.contract.ListenerBeanContract;
import dev.observer.contract.LiveQueryContract;
import dev.observer.contract.SetUpContract;
import dev.observer.contract.TypedListenerContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import dev.observer.test.CachedContextsContract;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.springframework.data.jdbc.core.dialect.DialectResolver;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;

@Tag("mysql")
class MysqlApplicationTest {

    @Nested
    class LiveQueries extends LiveQueryContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class CatchingUp extends CatchUpContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class Contexts extends ContextContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class ListenerBeans extends ListenerBeanContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class TypedListeners extends TypedListenerContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class CachedContexts extends CachedContextsContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class SetUps extends SetUpContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected String countInstalled() {
            return "SELECT count(*) FROM information_schema.schemata WHERE schema_name = concat(database(), '_observer')";
        }

        @Override
        protected long openConnections() {
            MysqlDatabase mysql = (MysqlDatabase) database;
            return mysql.admin()
                    .queryForObject(
                            "SELECT count(*) FROM information_schema.processlist WHERE user = ?",
                            Long.class,
                            mysql.name());
        }

        @Override
        protected JdbcDialect springDataDialect() {
            return DialectResolver.getDialect(database.jdbc());
        }
    }
}
