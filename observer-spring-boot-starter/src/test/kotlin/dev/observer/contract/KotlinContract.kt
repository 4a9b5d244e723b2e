package dev.observer.contract

import dev.observer.Change
import dev.observer.ChangeListener
import dev.observer.RowChange
import dev.observer.examples.OrderId
import dev.observer.examples.Purchase
import dev.observer.examples.Shipping
import dev.observer.messaging.Envelope
import dev.observer.messaging.Inbox
import dev.observer.messaging.InboxListener
import dev.observer.messaging.Outbox
import dev.observer.messaging.OutboxListener
import dev.observer.support.ContractTest
import dev.observer.support.OnDatabases
import dev.observer.support.TestApp.eventually
import java.io.IOException
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.aopalliance.intercept.MethodInterceptor
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.aop.framework.ProxyFactory
import org.springframework.jdbc.core.JdbcTemplate
import org.springframework.transaction.support.TransactionSynchronization
import org.springframework.transaction.support.TransactionSynchronizationManager

private const val QUICK_RETRY = "observer.retry.initial-delay=10ms"

/** Listeners in Kotlin: suspending functions, value classes and default values. */
@OnDatabases
class KotlinContract : ContractTest() {
    open class EveryKind {
        open val heard = CopyOnWriteArrayList<String>()
        private val failures = AtomicInteger()

        @ChangeListener(tables = ["t"])
        open suspend fun live(change: RowChange) = hear("live ${change.operation()}")

        @ChangeListener(tables = ["t"], durable = "keys")
        open suspend fun keys(ids: Set<OrderId>) = hear("keys $ids")

        @ChangeListener(tables = ["t"], durable = "retried")
        open suspend fun retried(changes: List<Change<Item>>) {
            yield()
            when (failures.getAndIncrement()) {
                0 -> throw IOException("once")
                1 -> withTimeout(1) { awaitCancellation() }
                else -> hear("retried ${changes.map { it.after() }}")
            }
        }

        @OutboxListener(durable = "mail")
        open suspend fun sent(id: OrderId, envelope: Envelope) = hear("sent $id ${envelope.key()}")

        @OutboxListener
        open fun plain(id: OrderId) {
            heard += "plain $id"
        }

        private suspend fun hear(text: String) = withContext(Dispatchers.IO) { heard += text }
    }

    data class Item(val id: OrderId, val v: String?)

    class Writer {
        lateinit var jdbc: JdbcTemplate
        val attempts = AtomicInteger()
        val commits = AtomicInteger()

        @ChangeListener(tables = ["t"], durable = "copy", transactional = true)
        suspend fun changed(change: Change<Item>) = write(change.after()!!.id)

        @InboxListener suspend fun received(id: OrderId) = write(id)

        private suspend fun write(id: OrderId) {
            coroutineScope { List(3) { async(Dispatchers.IO) { insert(id) } }.awaitAll() }
            insert(id)
            check(attempts.incrementAndGet() % 2 == 0)
        }

        private fun insert(id: OrderId) {
            jdbc.update("INSERT INTO copies VALUES (?)", id.value)
            TransactionSynchronizationManager.registerSynchronization(
                object : TransactionSynchronization {
                    override fun afterCommit() {
                        commits.incrementAndGet()
                    }
                })
        }
    }

    @Test fun runsSuspendingListenersToTheirEndAndRetriesThem() = hearsEveryKind(EveryKind())

    @Test
    fun runsThemThroughAProxy() {
        val advised = AtomicInteger()
        val proxy = ProxyFactory(EveryKind())
        proxy.addAdvice(
            MethodInterceptor {
                if (it.method.name == "retried") advised.incrementAndGet()
                it.proceed()
            })

        hearsEveryKind(proxy.proxy as EveryKind)

        assertThat(advised).hasValue(3)
    }

    private fun hearsEveryKind(listener: EveryKind) {
        val app = startWithTable(listener, QUICK_RETRY)

        app.execute("INSERT INTO t VALUES (1, NULL)")
        app.bean(Outbox::class.java).publish("k", OrderId(7))

        eventually {
            assertThat(listener.heard)
                .containsExactlyInAnyOrder(
                    "live INSERT",
                    "keys [OrderId(value=1)]",
                    "retried [Item(id=OrderId(value=1), v=null)]",
                    "sent OrderId(value=7) k",
                    "plain OrderId(value=7)")
        }
    }

    @Test
    fun keepsTheTransactionOnEveryDispatcher() {
        database.execute("CREATE TABLE copies (id INTEGER)")
        val writer = Writer()
        val app = startWithTable(writer, QUICK_RETRY)
        writer.jdbc = app.jdbc()

        app.execute("INSERT INTO t VALUES (1, 'a')")
        eventually { assertThat(writer.commits).hasValue(4) }
        app.bean(Inbox::class.java).accept("k", OrderId(2))
        eventually { assertThat(writer.commits).hasValue(8) }

        assertThat(writer.attempts).hasValue(4)
        assertThat(app.jdbc().queryForList("SELECT id FROM copies ORDER BY id", Int::class.javaObjectType))
            .containsExactly(1, 1, 1, 1, 2, 2, 2, 2)
    }

    @Test
    fun givesADefaultOnlyToAPropertyWhoseColumnHasNoOtherName() {
        database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT)")
        val shipped = CopyOnWriteArrayList<Purchase>()
        val first = start(Shipping { shipped += it })
        first.execute("INSERT INTO orders VALUES (1, NULL)")
        eventually { assertThat(shipped).containsExactly(Purchase(OrderId(1), null, "web")) }
        first.close()

        val without = start()
        without.execute(
            "ALTER TABLE orders ADD COLUMN origin TEXT",
            "INSERT INTO orders VALUES (2, 'n', 'shop')",
            "ALTER TABLE orders RENAME COLUMN origin TO channel")
        without.awaitDelivery()
        without.close()
        start(Shipping { shipped += it })

        eventually { assertThat(shipped).last().isEqualTo(Purchase(OrderId(2), "n", "shop")) }
    }
}
