wavescale_test(engine event_queue_test.cpp loggp_test.cpp mailbox_test.cpp LINK wavescale::engine)
