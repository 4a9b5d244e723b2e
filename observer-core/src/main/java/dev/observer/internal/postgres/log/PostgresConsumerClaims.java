package dev.observer.internal.postgres.log;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.PostgresClaim;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.server.ConsumerClaims;
import dev.observer.internal.state.Claim;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** Goes through functions, since the application's role may not write to the table of claims. */
public final class PostgresConsumerClaims implements ConsumerClaims {

    private final CaptureContext context;
    private final Supplier<Naming> naming;

    public PostgresConsumerClaims(CaptureContext context, Supplier<Naming> naming) {
        this.context = context;
        this.naming = naming;
    }

    @Override
    public void keep(Connection transaction, ConsumerSpec consumer) throws SQLException {
        List<PostgresClaim> claims = PostgresClaim.of(
                Claim.of(consumer, context.selection().get()),
                naming.get(),
                context.settings().log().retention());
        drop(transaction, consumer.name());
        for (PostgresClaim claim : claims) {
            claim.keepFor(consumer.name(), queries(transaction));
        }
    }

    @Override
    public void drop(Connection transaction, String consumer) throws SQLException {
        queries(transaction).query("SELECT @schema@.drop_consumer_claims(?)", row -> true, consumer);
    }

    private Queries queries(Connection transaction) throws SQLException {
        return Queries.joining(transaction, context.settings().prefix());
    }
}
