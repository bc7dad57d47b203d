"""From Kafka to the database: consumer, batcher, worker, writer and the transaction."""
