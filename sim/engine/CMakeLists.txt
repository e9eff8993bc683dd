wavescale_module(engine loggp/deadlock.cpp loggp/event_queue.cpp loggp/event_rank.cpp loggp/loggops.cpp
                 loggp/loggops_text.cpp loggp/mailbox.cpp
                 PUBLIC wavescale::comm)
