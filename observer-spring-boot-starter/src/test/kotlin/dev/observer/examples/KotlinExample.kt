package dev.observer.examples

import dev.observer.Change
import dev.observer.ChangeListener

@JvmInline value class OrderId(val value: Long)

data class Purchase(val id: OrderId, val note: String?, val channel: String = "web")

class Shipping(private val ship: suspend (Purchase) -> Unit) {
    @ChangeListener(tables = ["orders"], durable = "shipping")
    suspend fun on(change: Change<Purchase>) {
        change.after()?.let { ship(it) }
    }
}
