package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.util.FileSystemUtils;

/** A DataSource whose connections lead to more than one database. */
class RoutingTest {

    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";
    private static final String INSERT = "INSERT INTO t VALUES (1, 'a')";

    @Nested
    class Sqlite extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }
    }

    @Nested
    class Postgres extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

        @Test
        void readsFromAStandby() throws IOException {
            PostgresServer primary = closing(PostgresServer.own());
            PostgresServer standby = closing(PostgresServer.own());
            TestDatabase source = new PostgresDatabase(primary);
            source.execute(TABLE, INSERT);
            primary.stop();
            standby.stop();
            FileSystemUtils.deleteRecursively(standby.data());
            FileSystemUtils.copyRecursively(primary.data(), standby.data());
            Files.setPosixFilePermissions(standby.data(), Files.getPosixFilePermissions(primary.data()));
            Files.createFile(standby.data().resolve("standby.signal"));
            primary.start();
            standby.start();
            TestApp app = closing(source.start(Routed.class));

            route(app, source.url().replace(":" + primary.port(), ":" + standby.port()));

            assertThat(app.jdbc().queryForList("SELECT v FROM t WHERE pg_is_in_recovery()", String.class))
                    .containsExactly("a");
        }

        @Test
        void refusesAQueryThatMayWrite() {
            TestDatabase other = closing(newDatabase());
            other.execute(TABLE, "CREATE FUNCTION add() RETURNS void LANGUAGE sql AS $$" + INSERT + "$$");
            TestApp app = startWithTable(Routed.class);

            route(app, other.url());

            assertThatThrownBy(() -> app.execute("SELECT add()")).hasStackTraceContaining("another database");
        }
    }

    @Nested
    @Tag("mysql")
    class Mysql extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Test
        void usesAnotherServerOnlyIfThatIsReadOnly() throws Exception {
            MysqlServer server = closing(MysqlServer.own());
            TestDatabase other = new MysqlDatabase(server, database.defaultSchema());
            other.execute(TABLE, INSERT);
            TestApp app = startWithTable(Routed.class, "observer.schema-check-interval=50ms");
            route(app, other.url());
            assertThatThrownBy(() -> app.execute("DELETE FROM t")).hasStackTraceContaining("another database");

            server.admin("").execute("SET GLOBAL read_only = ON");

            await().pollInSameThread()
                    .ignoreExceptions()
                    .until(() -> app.jdbc().queryForList("SELECT v FROM t", String.class), List.of("a")::equals);
        }

        @Test
        void hearsAnotherDatabaseOfTheServerThatIsObservedByName() {
            TestDatabase other = closing(newDatabase());
            other.execute(TABLE);
            ((MysqlDatabase) database)
                    .admin()
                    .execute("GRANT SELECT ON " + other.defaultSchema() + ".* TO " + database.defaultSchema());
            TestApp app = startWithTable(Routed.class, "observer.tables=t," + other.defaultSchema() + ".t");

            route(app, other.url());
            app.execute(INSERT);

            assertThat(app.heardRows()).containsExactly("INSERT " + other.defaultSchema() + ".t {id=1, v=a}");
        }
    }

    /** Leads the thread that has chosen a URL there, and all others to the default. */
    static class Router extends AbstractDataSource {
        private final ThreadLocal<String> url;

        Router(String defaultUrl) {
            url = ThreadLocal.withInitial(() -> defaultUrl);
        }

        void leadTo(String chosen) {
            url.set(chosen);
        }

        @Override
        public Connection getConnection() throws SQLException {
            return DriverManager.getConnection(url.get());
        }

        @Override
        public Connection getConnection(String user, String password) throws SQLException {
            return DriverManager.getConnection(url.get(), user, password);
        }
    }

    static class Routed {
        @Bean
        Router dataSource(Environment environment) {
            return new Router(environment.getProperty("spring.datasource.url"));
        }
    }

    private static void route(TestApp app, String url) {
        app.bean(Router.class).leadTo(url);
    }

    abstract static class Contract extends DatabaseTest {

        @Test
        void refusesToWriteToAnotherDatabaseOnceThatHasAnObservedTable() {
            TestDatabase other = closing(newDatabase());
            TestApp app = startWithTable(Routed.class, "observer.tables=t");

            route(app, other.url());
            app.execute("CREATE TABLE u (id INTEGER PRIMARY KEY)");
            app.execute("INSERT INTO u VALUES (1)");
            app.execute(TABLE);

            assertThatThrownBy(() -> app.transaction()
                            .executeWithoutResult(status -> app.jdbc().update(INSERT)))
                    .hasStackTraceContaining("another database")
                    .hasStackTraceContaining("observer.data-sources");
            assertThat(other.jdbc().queryForList("SELECT * FROM t")).isEmpty();
            route(app, database.url());
            app.execute(INSERT);
            assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");
        }

        @Test
        void hearsTheSameDatabaseUnderAnotherUrl() {
            TestApp app = startWithTable(Routed.class);

            route(app, database.url() + (database.url().contains("?") ? "&" : "?") + otherOption());
            app.execute(INSERT);

            assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");
        }

        private String otherOption() {
            return database instanceof SqliteDatabase ? "cache_size=100" : "connectTimeout=12345";
        }

        @Test
        void refusesToWriteThroughARefreshedPoolOfAnotherDatabase() {
            TestDatabase other = closing(newDatabase());
            other.execute(TABLE);
            TestApp app = startWithTable(DataSourceBeanTest.Refreshable.class);
            DataSourceBeanTest.RefreshScope scope = (DataSourceBeanTest.RefreshScope)
                    app.context().getBeanFactory().getRegisteredScope("refresh");

            app.context()
                    .getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("moved", Map.of("spring.datasource.url", other.url())));
            scope.refresh();

            assertThatThrownBy(() -> app.execute(INSERT)).hasStackTraceContaining("another database");
            app.close();
            scope.refresh();
        }
    }
}
