package dev.observer.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which URLs make a new instance take a replica over. */
class ReplicaSpecTest {

    private static String destination(String options) {
        TableFilter tables = new TableFilter(List.of(TablePattern.parse("tables", "t")), List.of());
        String url = "jdbc:postgresql://127.0.0.1/reports?" + options;
        return new ReplicaSpec("r", url, null, null, tables, List.of(), "", "", false, false, "")
                .consumer()
                .destination();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"currentSchema", "options=-c%20search_path", "service", "host", "port", "dbname", "PGDBNAME"})
    void anOptionThatLeadsElsewhereIsAnotherTarget(String option) {
        assertThat(destination("ssl=true&" + option + "=1"))
                .isNotEqualTo(destination("ssl=true&" + option + "=2"))
                .isEqualTo(destination(option + "=1&ssl=false"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"user", "password", "ApplicationName", "options=-c%20statement_timeout"})
    void anyOtherIsTheSameTarget(String option) {
        assertThat(destination(option + "=1")).isEqualTo(destination(option + "=2"));
    }
}
