package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.repository.StampingRepositories;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.Jvm;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.aspectj.weaver.loadtime.Agent;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Set-ups in which a listener would start, and then not hear what it asks for. */
class DeafListenerTest {

    static class Webhook extends Ear {
        @ChangeListener(tables = "${test.tables:t}", columns = "${test.columns:}", durable = "webhook")
        void on(RowChange change) {
            hear(change);
        }
    }

    /** Ends well only if start-up is refused with the words of its second argument. */
    static class Refused {
        public static void main(String[] arguments) throws ClassNotFoundException {
            Class<?> listener = Class.forName(arguments[2]);
            assertThatThrownBy(() -> new TestApp(arguments[0], listener).close())
                    .hasStackTraceContaining(arguments[1]);
        }
    }

    @EnableAsync(mode = AdviceMode.ASPECTJ)
    static class Woven {
        @Async
        @ChangeListener(tables = "t", durable = "woven")
        public void on(RowChange change) {}
    }

    @Test
    void aDurableListenerStartsOnAnEmbeddedDatabase() {
        try (TestApp app = new TestApp("jdbc:h2:mem:deaf", Webhook.class)) {
            assertThat(app.consumers().list()).isEmpty();
        }
    }

    @Nested
    class Sqlite extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }

        @Test
        void refusesAVoidDurableMethodThatAspectJHasMadeAsync(@TempDir Path folder) throws Exception {
            Path aspects = Files.writeString(folder.resolve("aop.xml"), """
                    <aspectj>
                      <weaver options="-Xlint:ignore">
                        <include within="dev.observer.autoconfigure.DeafListenerTest.Woven"/>
                        <include within="org.springframework.scheduling.aspectj.*"/>
                      </weaver>
                      <aspects><aspect name="org.springframework.scheduling.aspectj.AnnotationAsyncExecutionAspect"/></aspects>
                    </aspectj>""");
            Path weaver = Path.of(Agent.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            List<String> options =
                    List.of("-javaagent:" + weaver, "-Dorg.aspectj.weaver.loadtime.configuration=" + aspects.toUri());

            closing(new Jvm(options, Refused.class, database.url(), "AspectJ has woven", Woven.class.getName()))
                    .assertSucceeds();
        }
    }

    @Nested
    class Postgres extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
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
        void refusesADurableListenerWithoutTheBinlogClient() throws Exception {
            String client = "mysql-binlog-connector";
            closing(Jvm.without(client, Refused.class, database.url(), client, Webhook.class.getName()))
                    .assertSucceeds();
        }
    }

    static class FlywayFirst {
        @Bean(initMethod = "migrate")
        Flyway flyway(Environment environment) {
            return Flyway.configure()
                    .dataSource(environment.getProperty("spring.datasource.url"), null, null)
                    .locations(environment.getProperty("spring.flyway.locations"))
                    .load();
        }
    }

    static class PoolAfterFlyway {
        @Bean
        DataSource dataSource(Flyway migrated, Environment environment) {
            return DataSourceBeanTest.pool(environment);
        }
    }

    abstract static class Contract extends DatabaseTest {

        @Test
        void refusesAFilterOfAnUnknownColumnBeforeItPassesOverTheBacklog() {
            try (TestApp app = startWithTable(Webhook.class, "observer.consumers.exclude=webhook")) {
                app.execute("INSERT INTO t VALUES (1, 'a')", "UPDATE t SET v = 'b'");
            }

            assertThatThrownBy(() -> start(Webhook.class, "test.columns=id,vv"))
                    .hasStackTraceContaining(
                            "names the column \"vv\", but none of its tables has it. Did you mean \"v\"?");

            start(Webhook.class, "test.columns=V")
                    .bean(Webhook.class)
                    .expect("INSERT t {id=1, v=a}", "UPDATE t {id=1, v=a} {id=1, v=b}");
        }

        @Test
        void refusesAFilterOfAnExcludedColumn() {
            assertThatThrownBy(() -> startWithTable(Webhook.class, "test.columns=v", "observer.exclude-columns=t.v"))
                    .hasStackTraceContaining("observer.exclude-columns hides it");
        }

        @Test
        void refusesAListenerOfViewsAlone() {
            database.execute("CREATE VIEW recent AS SELECT 1 AS id");

            assertThatThrownBy(() -> startWithTable(Webhook.class, "test.tables=recent"))
                    .hasStackTraceContaining("names only the views [recent]");
        }

        @Test
        void reportsAnAbsentTableUntilItIsCreated() {
            TestApp app = startWithTable(Webhook.class, "test.tables=t,later", "test.columns=w");
            assertThat(app.status("webhook").reason()).contains("\"later\"", "no such table");

            app.execute("CREATE TABLE later (id INTEGER PRIMARY KEY, w TEXT)");

            TestApp.eventually(() -> assertThat(app.status("webhook").reason()).isNull());
        }

        @Test
        void reportsAnExcludedTable() {
            TestApp app = startWithTable(Webhook.class, "observer.exclude-tables=t");

            assertThat(app.status("webhook").reason()).contains("that table is excluded");
        }

        @Test
        void reportsAGapForMigrationsThatTheDataSourceDependsOn(@TempDir Path scripts) throws IOException {
            Files.writeString(
                    scripts.resolve("V1__first.sql"),
                    "CREATE TABLE t (id INTEGER PRIMARY KEY);\nINSERT INTO t VALUES (1);");
            TestApp app =
                    start(PoolAfterFlyway.class, FlywayFirst.class, "spring.flyway.locations=filesystem:" + scripts);
            assertThat(app.heardRows()).containsExactly("MISSED t");

            Files.writeString(scripts.resolve("V2__second.sql"), "INSERT INTO t VALUES (2);");
            app.bean(Flyway.class).migrate();

            assertThat(app.heardRows()).containsExactly("INSERT t {id=2}");
        }

        @Test
        void answersVeryLongTableNames() {
            String name = "x".repeat(20_000);
            List<String> names = List.of(name, '"' + name + '"', "*".repeat(20_000) + "x", "*x".repeat(10_000));
            String list = "t," + String.join(",", names);
            TestApp app = startWithTable(
                    Webhook.class,
                    "observer.tables=" + list,
                    "test.tables=" + list,
                    "logging.level.dev.observer=error");
            names.forEach(each -> app.observer().subscribe(event -> {}, each).close());

            app.execute("INSERT INTO t VALUES (1, 'a')");

            assertThat(app.events(RowChange.class))
                    .singleElement()
                    .matches(change -> names.stream().noneMatch(change::affects));
            assertThatThrownBy(() -> app.bean(StampingRepositories.class)
                            .table('"' + name + '"')
                            .insert(Map.of("id", 1)))
                    .isInstanceOf(RuntimeException.class);
        }
    }
}
