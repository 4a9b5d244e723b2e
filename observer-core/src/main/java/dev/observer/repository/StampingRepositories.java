package dev.observer.repository;

/**
 * Gives a repository for any table, whoever made it.
 *
 * <pre>{@code
 * StampingRepository orders = repositories.table("orders");
 * orders.update(42, Map.of("status", "PAID"));
 * }</pre>
 */
public interface StampingRepositories {

    /**
     * The repository of a table. This makes no round trip, so the table need not exist yet.
     *
     * @param name {@code table} or {@code schema.table}
     */
    StampingRepository table(String name);
}
