package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database on the MySQL or MariaDB server in {@code OBSERVER_TEST_MYSQL_URL}. */
public final class MysqlDatabase implements TestDatabase {

    private final String server = System.getenv("OBSERVER_TEST_MYSQL_URL");
    private final String name = "test_" + UUID.randomUUID().toString().substring(0, 8);

    public MysqlDatabase() {
        assertThat(server)
                .as("OBSERVER_TEST_MYSQL_URL, the JDBC URL of a user who may create databases")
                .isNotBlank();
        new JdbcTemplate(new DriverManagerDataSource(server)).execute("CREATE DATABASE " + name);
    }

    @Override
    public String url() {
        return server.replaceFirst("(//[^/]*/)[^?]*", "$1" + name);
    }

    @Override
    public String defaultSchema() {
        return name;
    }

    @Override
    public void close() {
        execute("DROP DATABASE " + name);
    }
}
