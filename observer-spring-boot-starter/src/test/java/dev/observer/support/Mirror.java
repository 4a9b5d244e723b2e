package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.jdbc.core.JdbcTemplate;

/** A copy of tables that is kept up by events alone. A lost, phantom, misordered or misread change breaks it. */
public final class Mirror {

    private final Map<String, List<Map<String, Object>>> tables = new TreeMap<>();

    public void apply(DatabaseEvent event) {
        assertThat(event).isNotInstanceOf(ChangesMissed.class);
        if (event instanceof SchemaChange change) {
            reshape(change);
        } else if (event instanceof RowChange change) {
            List<Map<String, Object>> rows = tables.computeIfAbsent(change.table(), table -> new ArrayList<>());
            if (change.operation() == Operation.TRUNCATE) {
                rows.clear();
            }
            if (change.before() != null) {
                assertThat(rows.remove(change.before().asMap()))
                        .as("%s follows from %s", TestApp.text(change), rows)
                        .isTrue();
            }
            if (change.after() != null) {
                rows.add(change.after().asMap());
            }
        }
    }

    // Enough for DDL that changes one thing at a time, and adds columns without a default.
    private void reshape(SchemaChange change) {
        List<Map<String, Object>> rows =
                tables.remove(change.previousTable() != null ? change.previousTable() : change.table());
        boolean byPosition =
                change.columnsBefore().size() == change.columnsAfter().size();
        List<Map<String, Object>> reshaped = new ArrayList<>();
        for (Map<String, Object> row : rows == null ? List.<Map<String, Object>>of() : rows) {
            assertThat(row.keySet()).containsExactlyElementsOf(change.columnsBefore());
            Map<String, Object> next = new LinkedHashMap<>();
            for (String column : change.columnsAfter()) {
                next.put(column, row.get(byPosition ? change.columnsBefore().get(next.size()) : column));
            }
            reshaped.add(next);
        }
        if (change.kind() != SchemaChange.Kind.DROPPED) {
            tables.put(change.table(), reshaped);
        }
    }

    public Set<String> tables() {
        return tables.keySet();
    }

    public void assertEquals(JdbcTemplate jdbc, String table) {
        assertThat(tables.getOrDefault(table, List.of()).stream().map(Object::toString))
                .as(table)
                .containsExactlyInAnyOrderElementsOf(jdbc.queryForList("SELECT * FROM " + table).stream()
                        .map(Object::toString)
                        .toList());
    }
}
