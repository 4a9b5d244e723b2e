package dev.observer.sqlite;

import static dev.observer.contract.LiveQueryContract.FIRST;
import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseObserver;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

@OnDatabases(SQLITE)
class SqliteLiveQueryTest extends ContractTest {

    private final List<List<String>> results = new CopyOnWriteArrayList<>();

    @Test
    void refusesAVirtualTableButNotATableFunction() {
        database.execute("CREATE VIRTUAL TABLE docs USING fts5(body)", "CREATE VIEW found AS SELECT body FROM docs");
        DatabaseObserver observer = startWithTable().observer();
        assertThatThrownBy(() -> observer.watch("SELECT * FROM found", List.of(), FIRST, results::add))
                .hasMessageContaining("docs, which is a virtual table");
        observer.watch("SELECT value FROM json_each(?)", List.of("[1]"), FIRST, results::add);
        assertThat(results).containsExactly(List.of("1"));
    }
}
