package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@ExtendWith(OutputCaptureExtension.class)
class TwoDataSourcesWarningTest {

    static class Listeners {
        @ChangeListener(tables = {"orders", "invoices", "ordres"})
        void any(RowChange change) {}

        @ChangeListener(tables = "orders", dataSource = "billing")
        void misplaced(RowChange change) {}
    }

    @Test
    void warnsOnlyOfATableThatNoneOfAListenersDataSourcesHas(CapturedOutput output) {
        TestApp.logWarnings();
        try (SqliteDatabase shop = new SqliteDatabase();
                SqliteDatabase billing = new SqliteDatabase()) {
            shop.execute("CREATE TABLE orders (id INTEGER)");
            billing.execute("CREATE TABLE invoices (id INTEGER)");
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(ObserverAutoConfiguration.class))
                    .withBean("shop", DataSource.class, () -> new DriverManagerDataSource(shop.url()))
                    .withBean("billing", DataSource.class, () -> new DriverManagerDataSource(billing.url()))
                    .withBean(Listeners.class)
                    .withPropertyValues("observer.data-sources=shop,billing", "observer.tables=invoices")
                    .run(context -> assertThat(context).hasNotFailed());
        }

        assertThat(output.getAll().lines().filter(line -> line.contains("such")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("misplaced names \"orders\""),
                        line -> assertThat(line)
                                .contains(
                                        "any names \"ordres\", but none of the DataSources [shop, billing]",
                                        "Did you mean \"orders\""));
    }
}
