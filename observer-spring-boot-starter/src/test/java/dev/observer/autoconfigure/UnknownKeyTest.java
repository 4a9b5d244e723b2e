package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Keys under Observer's prefix that are unlike any of its own. */
class UnknownKeyTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "observer.private=a.b, T.V",
                "observer.omit[0]=*.v",
                "observer.conceal.t[0]=v",
                "observer.masked-fields=v"
            })
    void oneThatNamesAColumnStopsStartUp(String property) {
        assertThatThrownBy(() -> startWithTable(property)).rootCause().hasMessageContaining("names a column");
    }

    private static BeanFactoryPostProcessor variables(Map<String, Object> variables) {
        return beans -> beans.getBean(ConfigurableEnvironment.class)
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
    }

    @ParameterizedTest
    @CsvSource({"OBSERVER_EXCLUDE_COLUMN, t.v", "OBSERVER_PRIVATE_0, *.v", "OBSERVER_MASKED, v"})
    void soDoesAnEnvironmentVariable(String name, String value) {
        assertThatThrownBy(() -> startWithTable(variables(Map.of(name, value))))
                .rootCause()
                .hasMessageContaining(name + " names a column");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OBSERVER_EXCLUDE_COLUMNS", "OBSERVER_EXCLUDECOLUMNS_0"})
    void aVariableMayBeSpeltInAnyOfBootsWays(String name) {
        TestApp app = startWithTable(variables(Map.of(
                name, "t.v", "OBSERVER_TIMESTAMPS_TABLES_T_UPDATED_COLUMN", "v", "OBSERVER_PORT", "tcp://host:80")));
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1}");
    }

    @Test
    void theApplicationsOwnAreLeftAlone() {
        TestApp app = startWithTable("observer.dashboard.host=example.com", "observer.label=v");
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }
}
