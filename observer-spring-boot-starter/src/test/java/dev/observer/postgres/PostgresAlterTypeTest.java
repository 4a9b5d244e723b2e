package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

class PostgresAlterTypeTest extends PostgresTest {
    @Test
    void followsATypeThatChangesItsTablesColumns() {
        database.execute("CREATE TYPE pair AS (id int, v text)", "CREATE TABLE t OF pair (PRIMARY KEY (id))");
        TestApp app = start(NO_CHECKS);
        app.execute("ALTER TYPE pair ADD ATTRIBUTE w text CASCADE", "INSERT INTO t VALUES (1, 'a', 'b')");
        assertThat(app.heard()).containsExactly("ALTERED t [id, v, w]", "INSERT t {id=1, v=a, w=b}");
    }

    @Test
    void anEnumsNewValueCanBeUsedAtOnce() {
        database.execute("CREATE TYPE mood AS ENUM ('sad')", "CREATE TABLE t (v mood)");
        TestApp app = start(NO_CHECKS);
        app.execute("ALTER TYPE mood ADD VALUE 'glad'", "INSERT INTO t VALUES ('glad')");
        assertThat(app.heard()).containsExactly("INSERT t {v=glad}");
    }
}
