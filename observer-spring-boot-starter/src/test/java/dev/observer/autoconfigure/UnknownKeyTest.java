package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @Test
    void theApplicationsOwnAreLeftAlone() {
        TestApp app = startWithTable("observer.dashboard.host=example.com", "observer.label=v");
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }
}
