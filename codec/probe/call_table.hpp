// The MPI calls that the probe intercepts. Their numbers, names and wrappers are all generated from here:
//
//     X(name, how many parameters, its Role, how it is traced, its name in Fortran)
//
// The parameters' types come from mpi.h. mpi/wrappers.cpp explains the ways of tracing. Starting and ending
// MPI, and MPI_Pcontrol, have wrappers of their own; calls that never communicate have none.
#pragma once

// clang-format off
#define WAVESCALE_MPI3_CALLS(X) \
  /* Point to point. */ \
  X(Send, 6, waits, AFTER(send, send), send) \
  X(Bsend, 6, waits, AFTER(send, bsend), bsend) \
  X(Rsend, 6, waits, AFTER(send, rsend), rsend) \
  X(Ssend, 6, waits, AFTER(send, ssend), ssend) \
  X(Isend, 7, passes, AFTER(send, send), isend) \
  X(Ibsend, 7, passes, AFTER(send, bsend), ibsend) \
  X(Irsend, 7, passes, AFTER(send, rsend), irsend) \
  X(Issend, 7, passes, AFTER(send, ssend), issend) \
  X(Recv, 7, waits, AROUND(status, recv, recv), recv) \
  X(Irecv, 7, passes, AFTER(irecv, recv), irecv) \
  X(Sendrecv, 12, waits, AROUND(status, sendrecv, sendrecv), sendrecv) \
  X(Sendrecv_replace, 9, waits, AROUND(status, sendrecv_replace, sendrecv), sendrecv_replace) \
  X(Probe, 4, waits, AROUND(status, probe, probe), probe) \
  X(Iprobe, 5, passes, AROUND(status, iprobe, probe), iprobe) \
  X(Mprobe, 5, waits, AROUND(status, mprobe, probe), mprobe) \
  X(Improbe, 6, passes, AROUND(status, improbe, probe), improbe) \
  X(Mrecv, 5, waits, AROUND(message, mrecv, recv), mrecv) \
  X(Imrecv, 5, passes, AROUND(message, imrecv, recv), imrecv) \
  X(Send_init, 7, passes, AFTER(send_init, send), send_init) \
  X(Bsend_init, 7, passes, AFTER(send_init, bsend), bsend_init) \
  X(Rsend_init, 7, passes, AFTER(send_init, rsend), rsend_init) \
  X(Ssend_init, 7, passes, AFTER(send_init, ssend), ssend_init) \
  X(Recv_init, 7, passes, AFTER(recv_init, recv), recv_init) \
  X(Buffer_detach, 2, waits, AFTER(poll, poll), buffer_detach) \
  X(Start, 1, passes, AFTER(start, remark), start) \
  X(Startall, 2, passes, AFTER(start_all, remark), startall) \
  /* Completion. */ \
  X(Wait, 2, waits, AROUND(requests, wait, wait), wait) \
  X(Waitall, 3, waits, AROUND(requests, wait_all, waitall), waitall) \
  X(Waitany, 4, waits, AROUND(requests, wait_any, waitany), waitany) \
  X(Waitsome, 5, waits, AROUND(requests, wait_some, waitsome), waitsome) \
  X(Test, 3, passes, AROUND(requests, test, test), test) \
  X(Testall, 4, passes, AROUND(requests, test_all, testall), testall) \
  X(Testany, 5, passes, AROUND(requests, test_any, testany), testany) \
  X(Testsome, 5, passes, AROUND(requests, wait_some, testsome), testsome) \
  X(Cancel, 1, passes, AFTER(cancel, remark), cancel) \
  X(Request_free, 1, passes, FREE_REQUEST, request_free) \
  X(Request_get_status, 3, passes, AFTER(poll, poll), request_get_status) \
  /* Collectives. */ \
  X(Barrier, 1, collective, AFTER(barrier, barrier), barrier) \
  X(Bcast, 5, collective, AFTER(bcast, bcast), bcast) \
  X(Reduce, 7, collective, AFTER(reduce, reduce), reduce) \
  X(Allreduce, 6, collective, AFTER(allreduce, allreduce), allreduce) \
  X(Scan, 6, collective, AFTER(allreduce, scan), scan) \
  X(Exscan, 6, collective, AFTER(allreduce, exscan), exscan) \
  X(Gather, 8, collective, AFTER(gather, gather), gather) \
  X(Gatherv, 9, collective, AFTER(gatherv, gatherv), gatherv) \
  X(Scatter, 8, collective, AFTER(scatter, scatter), scatter) \
  X(Scatterv, 9, collective, AFTER(scatterv, scatterv), scatterv) \
  X(Allgather, 7, collective, AFTER(allgather, allgather), allgather) \
  X(Allgatherv, 8, collective, AFTER(allgatherv, allgatherv), allgatherv) \
  X(Alltoall, 7, collective, AFTER(allgather, alltoall), alltoall) \
  X(Alltoallv, 9, collective, AFTER(alltoallv, alltoallv), alltoallv) \
  X(Alltoallw, 9, collective, AFTER(alltoallw, alltoallv), alltoallw) \
  X(Reduce_scatter, 6, collective, AFTER(reduce_scatter, reduce_scatter), reduce_scatter) \
  X(Reduce_scatter_block, 6, collective, AFTER(allreduce, reduce_scatter_block), reduce_scatter_block) \
  X(Ibarrier, 2, passes, AFTER(barrier, barrier), ibarrier) \
  X(Ibcast, 6, passes, AFTER(bcast, bcast), ibcast) \
  X(Ireduce, 8, passes, AFTER(reduce, reduce), ireduce) \
  X(Iallreduce, 7, passes, AFTER(allreduce, allreduce), iallreduce) \
  X(Iscan, 7, passes, AFTER(allreduce, scan), iscan) \
  X(Iexscan, 7, passes, AFTER(allreduce, exscan), iexscan) \
  X(Igather, 9, passes, AFTER(gather, gather), igather) \
  X(Igatherv, 10, passes, AFTER(gatherv, gatherv), igatherv) \
  X(Iscatter, 9, passes, AFTER(scatter, scatter), iscatter) \
  X(Iscatterv, 10, passes, AFTER(scatterv, scatterv), iscatterv) \
  X(Iallgather, 8, passes, AFTER(allgather, allgather), iallgather) \
  X(Iallgatherv, 9, passes, AFTER(allgatherv, allgatherv), iallgatherv) \
  X(Ialltoall, 8, passes, AFTER(allgather, alltoall), ialltoall) \
  X(Ialltoallv, 10, passes, AFTER(alltoallv, alltoallv), ialltoallv) \
  X(Ialltoallw, 10, passes, AFTER(alltoallw, alltoallv), ialltoallw) \
  X(Ireduce_scatter, 7, passes, AFTER(reduce_scatter, reduce_scatter), ireduce_scatter) \
  X(Ireduce_scatter_block, 7, passes, AFTER(allreduce, reduce_scatter_block), ireduce_scatter_block) \
  X(Neighbor_allgather, 7, waits, AFTER(neighbor_alltoall, neighbor_exchange), neighbor_allgather) \
  X(Neighbor_allgatherv, 8, waits, AFTER(neighbor_allgatherv, neighbor_exchange), neighbor_allgatherv) \
  X(Neighbor_alltoall, 7, waits, AFTER(neighbor_alltoall, neighbor_exchange), neighbor_alltoall) \
  X(Neighbor_alltoallv, 9, waits, AFTER(neighbor_alltoallv, neighbor_exchange), neighbor_alltoallv) \
  X(Neighbor_alltoallw, 9, waits, AFTER(neighbor_alltoallw, neighbor_exchange), neighbor_alltoallw) \
  X(Ineighbor_allgather, 8, passes, AFTER(neighbor_alltoall, neighbor_exchange), ineighbor_allgather) \
  X(Ineighbor_allgatherv, 9, passes, AFTER(neighbor_allgatherv, neighbor_exchange), ineighbor_allgatherv) \
  X(Ineighbor_alltoall, 8, passes, AFTER(neighbor_alltoall, neighbor_exchange), ineighbor_alltoall) \
  X(Ineighbor_alltoallv, 10, passes, AFTER(neighbor_alltoallv, neighbor_exchange), ineighbor_alltoallv) \
  X(Ineighbor_alltoallw, 10, passes, AFTER(neighbor_alltoallw, neighbor_exchange), ineighbor_alltoallw) \
  /* Communicators. */ \
  X(Comm_dup, 2, waits, CREATE, comm_dup) \
  X(Comm_dup_with_info, 3, waits, CREATE, comm_dup_with_info) \
  X(Comm_create, 3, waits, CREATE, comm_create) \
  X(Comm_create_group, 4, waits, CREATE, comm_create_group) \
  X(Comm_split, 4, waits, CREATE, comm_split) \
  X(Comm_split_type, 5, waits, CREATE, comm_split_type) \
  X(Cart_create, 6, waits, CREATE, cart_create) \
  X(Cart_sub, 3, waits, CREATE, cart_sub) \
  X(Graph_create, 6, waits, CREATE, graph_create) \
  X(Dist_graph_create, 9, waits, CREATE, dist_graph_create) \
  X(Dist_graph_create_adjacent, 10, waits, CREATE, dist_graph_create_adjacent) \
  X(Intercomm_create, 6, waits, CREATE, intercomm_create) \
  X(Intercomm_merge, 3, waits, CREATE, intercomm_merge) \
  X(Comm_idup, 3, passes, AFTER(idup, comm_create), comm_idup) \
  X(Comm_free, 1, passes, AROUND(communicator, free_communicator, remark), comm_free) \
  X(Comm_disconnect, 1, waits, AROUND(communicator, free_communicator, remark), comm_disconnect) \
  /* One-sided. */ \
  X(Put, 8, passes, UNRECORDED, put) \
  X(Get, 8, passes, UNRECORDED, get) \
  X(Accumulate, 9, passes, UNRECORDED, accumulate) \
  X(Get_accumulate, 12, passes, UNRECORDED, get_accumulate) \
  X(Fetch_and_op, 7, passes, UNRECORDED, fetch_and_op) \
  X(Compare_and_swap, 7, passes, UNRECORDED, compare_and_swap) \
  X(Rput, 9, passes, UNRECORDED_REQUEST, rput) \
  X(Rget, 9, passes, UNRECORDED_REQUEST, rget) \
  X(Raccumulate, 10, passes, UNRECORDED_REQUEST, raccumulate) \
  X(Rget_accumulate, 13, passes, UNRECORDED_REQUEST, rget_accumulate) \
  X(Win_post, 3, passes, UNRECORDED, win_post) \
  X(Win_test, 2, passes, UNRECORDED, win_test) \
  X(Win_lock, 4, passes, UNRECORDED, win_lock) \
  X(Win_lock_all, 2, passes, UNRECORDED, win_lock_all) \
  X(Win_unlock, 2, passes, UNRECORDED, win_unlock) \
  X(Win_unlock_all, 1, passes, UNRECORDED, win_unlock_all) \
  X(Win_flush, 2, passes, UNRECORDED, win_flush) \
  X(Win_flush_all, 1, passes, UNRECORDED, win_flush_all) \
  X(Win_flush_local, 2, passes, UNRECORDED, win_flush_local) \
  X(Win_flush_local_all, 1, passes, UNRECORDED, win_flush_local_all) \
  X(Win_create, 6, waits, UNRECORDED, win_create) \
  X(Win_create_dynamic, 3, waits, UNRECORDED, win_create_dynamic) \
  X(Win_allocate, 6, waits, UNRECORDED, win_allocate) \
  X(Win_allocate_shared, 6, waits, UNRECORDED, win_allocate_shared) \
  X(Win_free, 1, waits, UNRECORDED, win_free) \
  X(Win_fence, 2, waits, UNRECORDED, win_fence) \
  X(Win_start, 3, waits, UNRECORDED, win_start) \
  X(Win_complete, 1, waits, UNRECORDED, win_complete) \
  X(Win_wait, 1, waits, UNRECORDED, win_wait) \
  /* Files. */ \
  X(File_close, 1, waits, UNRECORDED, file_close) \
  X(File_sync, 1, waits, UNRECORDED, file_sync) \
  X(File_set_size, 2, waits, UNRECORDED, file_set_size) \
  X(File_preallocate, 2, waits, UNRECORDED, file_preallocate) \
  X(File_set_atomicity, 2, waits, UNRECORDED, file_set_atomicity) \
  X(File_set_info, 2, waits, UNRECORDED, file_set_info) \
  X(File_seek_shared, 3, waits, UNRECORDED, file_seek_shared) \
  X(File_read, 5, waits, UNRECORDED, file_read) \
  X(File_read_at, 6, waits, UNRECORDED, file_read_at) \
  X(File_read_all, 5, waits, UNRECORDED, file_read_all) \
  X(File_read_at_all, 6, waits, UNRECORDED, file_read_at_all) \
  X(File_read_shared, 5, waits, UNRECORDED, file_read_shared) \
  X(File_read_ordered, 5, waits, UNRECORDED, file_read_ordered) \
  X(File_read_all_end, 3, waits, UNRECORDED, file_read_all_end) \
  X(File_read_at_all_end, 3, waits, UNRECORDED, file_read_at_all_end) \
  X(File_read_ordered_end, 3, waits, UNRECORDED, file_read_ordered_end) \
  X(File_read_all_begin, 4, passes, UNRECORDED, file_read_all_begin) \
  X(File_read_at_all_begin, 5, passes, UNRECORDED, file_read_at_all_begin) \
  X(File_read_ordered_begin, 4, passes, UNRECORDED, file_read_ordered_begin) \
  X(File_iread, 5, passes, UNRECORDED_REQUEST, file_iread) \
  X(File_iread_at, 6, passes, UNRECORDED_REQUEST, file_iread_at) \
  X(File_iread_all, 5, passes, UNRECORDED_REQUEST, file_iread_all) \
  X(File_iread_at_all, 6, passes, UNRECORDED_REQUEST, file_iread_at_all) \
  X(File_iread_shared, 5, passes, UNRECORDED_REQUEST, file_iread_shared) \
  X(File_write, 5, waits, UNRECORDED, file_write) \
  X(File_write_at, 6, waits, UNRECORDED, file_write_at) \
  X(File_write_all, 5, waits, UNRECORDED, file_write_all) \
  X(File_write_at_all, 6, waits, UNRECORDED, file_write_at_all) \
  X(File_write_shared, 5, waits, UNRECORDED, file_write_shared) \
  X(File_write_ordered, 5, waits, UNRECORDED, file_write_ordered) \
  X(File_write_all_end, 3, waits, UNRECORDED, file_write_all_end) \
  X(File_write_at_all_end, 3, waits, UNRECORDED, file_write_at_all_end) \
  X(File_write_ordered_end, 3, waits, UNRECORDED, file_write_ordered_end) \
  X(File_write_all_begin, 4, passes, UNRECORDED, file_write_all_begin) \
  X(File_write_at_all_begin, 5, passes, UNRECORDED, file_write_at_all_begin) \
  X(File_write_ordered_begin, 4, passes, UNRECORDED, file_write_ordered_begin) \
  X(File_iwrite, 5, passes, UNRECORDED_REQUEST, file_iwrite) \
  X(File_iwrite_at, 6, passes, UNRECORDED_REQUEST, file_iwrite_at) \
  X(File_iwrite_all, 5, passes, UNRECORDED_REQUEST, file_iwrite_all) \
  X(File_iwrite_at_all, 6, passes, UNRECORDED_REQUEST, file_iwrite_at_all) \
  X(File_iwrite_shared, 5, passes, UNRECORDED_REQUEST, file_iwrite_shared)

// Those that take text, whose lengths are further parameters in Fortran.
#define WAVESCALE_MPI3_TEXT_CALLS(X) \
  X(File_open, 5, waits, UNRECORDED) \
  X(File_set_view, 6, waits, UNRECORDED) \
  X(Comm_spawn, 8, waits, UNRECORDED) \
  X(Comm_spawn_multiple, 9, waits, UNRECORDED) \
  X(Comm_join, 2, waits, UNRECORDED) \
  X(Comm_accept, 5, waits, UNRECORDED) \
  X(Comm_connect, 5, waits, UNRECORDED)

#define WAVESCALE_LARGE_COUNT_CALLS(X) \
  X(Send_c, 6, waits, AFTER(send, send)) \
  X(Bsend_c, 6, waits, AFTER(send, bsend)) \
  X(Rsend_c, 6, waits, AFTER(send, rsend)) \
  X(Ssend_c, 6, waits, AFTER(send, ssend)) \
  X(Isend_c, 7, passes, AFTER(send, send)) \
  X(Ibsend_c, 7, passes, AFTER(send, bsend)) \
  X(Irsend_c, 7, passes, AFTER(send, rsend)) \
  X(Issend_c, 7, passes, AFTER(send, ssend)) \
  X(Recv_c, 7, waits, AROUND(status, recv, recv)) \
  X(Irecv_c, 7, passes, AFTER(irecv, recv)) \
  X(Sendrecv_c, 12, waits, AROUND(status, sendrecv, sendrecv)) \
  X(Sendrecv_replace_c, 9, waits, AROUND(status, sendrecv_replace, sendrecv)) \
  X(Mrecv_c, 5, waits, AROUND(message, mrecv, recv)) \
  X(Imrecv_c, 5, passes, AROUND(message, imrecv, recv)) \
  X(Send_init_c, 7, passes, AFTER(send_init, send)) \
  X(Bsend_init_c, 7, passes, AFTER(send_init, bsend)) \
  X(Rsend_init_c, 7, passes, AFTER(send_init, rsend)) \
  X(Ssend_init_c, 7, passes, AFTER(send_init, ssend)) \
  X(Recv_init_c, 7, passes, AFTER(recv_init, recv)) \
  X(Bcast_c, 5, collective, AFTER(bcast, bcast)) \
  X(Reduce_c, 7, collective, AFTER(reduce, reduce)) \
  X(Allreduce_c, 6, collective, AFTER(allreduce, allreduce)) \
  X(Scan_c, 6, collective, AFTER(allreduce, scan)) \
  X(Exscan_c, 6, collective, AFTER(allreduce, exscan)) \
  X(Gather_c, 8, collective, AFTER(gather, gather)) \
  X(Gatherv_c, 9, collective, AFTER(gatherv, gatherv)) \
  X(Scatter_c, 8, collective, AFTER(scatter, scatter)) \
  X(Scatterv_c, 9, collective, AFTER(scatterv, scatterv)) \
  X(Allgather_c, 7, collective, AFTER(allgather, allgather)) \
  X(Allgatherv_c, 8, collective, AFTER(allgatherv, allgatherv)) \
  X(Alltoall_c, 7, collective, AFTER(allgather, alltoall)) \
  X(Alltoallv_c, 9, collective, AFTER(alltoallv, alltoallv)) \
  X(Alltoallw_c, 9, collective, AFTER(alltoallw, alltoallv)) \
  X(Reduce_scatter_c, 6, collective, AFTER(reduce_scatter, reduce_scatter)) \
  X(Reduce_scatter_block_c, 6, collective, AFTER(allreduce, reduce_scatter_block)) \
  X(Ibcast_c, 6, passes, AFTER(bcast, bcast)) \
  X(Ireduce_c, 8, passes, AFTER(reduce, reduce)) \
  X(Iallreduce_c, 7, passes, AFTER(allreduce, allreduce)) \
  X(Iscan_c, 7, passes, AFTER(allreduce, scan)) \
  X(Iexscan_c, 7, passes, AFTER(allreduce, exscan)) \
  X(Igather_c, 9, passes, AFTER(gather, gather)) \
  X(Igatherv_c, 10, passes, AFTER(gatherv, gatherv)) \
  X(Iscatter_c, 9, passes, AFTER(scatter, scatter)) \
  X(Iscatterv_c, 10, passes, AFTER(scatterv, scatterv)) \
  X(Iallgather_c, 8, passes, AFTER(allgather, allgather)) \
  X(Iallgatherv_c, 9, passes, AFTER(allgatherv, allgatherv)) \
  X(Ialltoall_c, 8, passes, AFTER(allgather, alltoall)) \
  X(Ialltoallv_c, 10, passes, AFTER(alltoallv, alltoallv)) \
  X(Ialltoallw_c, 10, passes, AFTER(alltoallw, alltoallv)) \
  X(Ireduce_scatter_c, 7, passes, AFTER(reduce_scatter, reduce_scatter)) \
  X(Ireduce_scatter_block_c, 7, passes, AFTER(allreduce, reduce_scatter_block)) \
  X(Neighbor_allgather_c, 7, waits, AFTER(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_allgatherv_c, 8, waits, AFTER(neighbor_allgatherv, neighbor_exchange)) \
  X(Neighbor_alltoall_c, 7, waits, AFTER(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_alltoallv_c, 9, waits, AFTER(neighbor_alltoallv, neighbor_exchange)) \
  X(Neighbor_alltoallw_c, 9, waits, AFTER(neighbor_alltoallw, neighbor_exchange)) \
  X(Ineighbor_allgather_c, 8, passes, AFTER(neighbor_alltoall, neighbor_exchange)) \
  X(Ineighbor_allgatherv_c, 9, passes, AFTER(neighbor_allgatherv, neighbor_exchange)) \
  X(Ineighbor_alltoall_c, 8, passes, AFTER(neighbor_alltoall, neighbor_exchange)) \
  X(Ineighbor_alltoallv_c, 10, passes, AFTER(neighbor_alltoallv, neighbor_exchange)) \
  X(Ineighbor_alltoallw_c, 10, passes, AFTER(neighbor_alltoallw, neighbor_exchange)) \
  X(Put_c, 8, passes, UNRECORDED) \
  X(Get_c, 8, passes, UNRECORDED) \
  X(Accumulate_c, 9, passes, UNRECORDED) \
  X(Get_accumulate_c, 12, passes, UNRECORDED) \
  X(Rput_c, 9, passes, UNRECORDED_REQUEST) \
  X(Rget_c, 9, passes, UNRECORDED_REQUEST) \
  X(Raccumulate_c, 10, passes, UNRECORDED_REQUEST) \
  X(Rget_accumulate_c, 13, passes, UNRECORDED_REQUEST) \
  X(Bcast_init_c, 7, passes, PERSISTENT(bcast, bcast)) \
  X(Reduce_init_c, 9, passes, PERSISTENT(reduce, reduce)) \
  X(Allreduce_init_c, 8, passes, PERSISTENT(allreduce, allreduce)) \
  X(Scan_init_c, 8, passes, PERSISTENT(allreduce, scan)) \
  X(Exscan_init_c, 8, passes, PERSISTENT(allreduce, exscan)) \
  X(Gather_init_c, 10, passes, PERSISTENT(gather, gather)) \
  X(Gatherv_init_c, 11, passes, PERSISTENT(gatherv, gatherv)) \
  X(Scatter_init_c, 10, passes, PERSISTENT(scatter, scatter)) \
  X(Scatterv_init_c, 11, passes, PERSISTENT(scatterv, scatterv)) \
  X(Allgather_init_c, 9, passes, PERSISTENT(allgather, allgather)) \
  X(Allgatherv_init_c, 10, passes, PERSISTENT(allgatherv, allgatherv)) \
  X(Alltoall_init_c, 9, passes, PERSISTENT(allgather, alltoall)) \
  X(Alltoallv_init_c, 11, passes, PERSISTENT(alltoallv, alltoallv)) \
  X(Alltoallw_init_c, 11, passes, PERSISTENT(alltoallw, alltoallv)) \
  X(Reduce_scatter_init_c, 8, passes, PERSISTENT(reduce_scatter, reduce_scatter)) \
  X(Reduce_scatter_block_init_c, 8, passes, PERSISTENT(allreduce, reduce_scatter_block)) \
  X(Neighbor_allgather_init_c, 9, passes, PERSISTENT(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_allgatherv_init_c, 10, passes, PERSISTENT(neighbor_allgatherv, neighbor_exchange)) \
  X(Neighbor_alltoall_init_c, 9, passes, PERSISTENT(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_alltoallv_init_c, 11, passes, PERSISTENT(neighbor_alltoallv, neighbor_exchange)) \
  X(Neighbor_alltoallw_init_c, 11, passes, PERSISTENT(neighbor_alltoallw, neighbor_exchange)) \
  X(Isendrecv_c, 12, passes, AFTER(isendrecv, sendrecv)) \
  X(Isendrecv_replace_c, 9, passes, AFTER(isendrecv_replace, sendrecv)) \
  X(Buffer_detach_c, 2, waits, AFTER(poll, poll)) \
  X(Win_create_c, 6, waits, UNRECORDED) \
  X(Win_allocate_c, 6, waits, UNRECORDED) \
  X(Win_allocate_shared_c, 6, waits, UNRECORDED) \
  X(File_read_c, 5, waits, UNRECORDED) \
  X(File_read_at_c, 6, waits, UNRECORDED) \
  X(File_read_all_c, 5, waits, UNRECORDED) \
  X(File_read_at_all_c, 6, waits, UNRECORDED) \
  X(File_read_shared_c, 5, waits, UNRECORDED) \
  X(File_read_ordered_c, 5, waits, UNRECORDED) \
  X(File_read_all_begin_c, 4, passes, UNRECORDED) \
  X(File_read_at_all_begin_c, 5, passes, UNRECORDED) \
  X(File_read_ordered_begin_c, 4, passes, UNRECORDED) \
  X(File_iread_c, 5, passes, UNRECORDED_REQUEST) \
  X(File_iread_at_c, 6, passes, UNRECORDED_REQUEST) \
  X(File_iread_all_c, 5, passes, UNRECORDED_REQUEST) \
  X(File_iread_at_all_c, 6, passes, UNRECORDED_REQUEST) \
  X(File_iread_shared_c, 5, passes, UNRECORDED_REQUEST) \
  X(File_write_c, 5, waits, UNRECORDED) \
  X(File_write_at_c, 6, waits, UNRECORDED) \
  X(File_write_all_c, 5, waits, UNRECORDED) \
  X(File_write_at_all_c, 6, waits, UNRECORDED) \
  X(File_write_shared_c, 5, waits, UNRECORDED) \
  X(File_write_ordered_c, 5, waits, UNRECORDED) \
  X(File_write_all_begin_c, 4, passes, UNRECORDED) \
  X(File_write_at_all_begin_c, 5, passes, UNRECORDED) \
  X(File_write_ordered_begin_c, 4, passes, UNRECORDED) \
  X(File_iwrite_c, 5, passes, UNRECORDED_REQUEST) \
  X(File_iwrite_at_c, 6, passes, UNRECORDED_REQUEST) \
  X(File_iwrite_all_c, 5, passes, UNRECORDED_REQUEST) \
  X(File_iwrite_at_all_c, 6, passes, UNRECORDED_REQUEST) \
  X(File_iwrite_shared_c, 5, passes, UNRECORDED_REQUEST)

// Open MPI 5 has these without the large counts.
#define WAVESCALE_MPI4_CALLS(X) \
  X(Barrier_init, 3, passes, PERSISTENT(barrier, barrier)) \
  X(Bcast_init, 7, passes, PERSISTENT(bcast, bcast)) \
  X(Reduce_init, 9, passes, PERSISTENT(reduce, reduce)) \
  X(Allreduce_init, 8, passes, PERSISTENT(allreduce, allreduce)) \
  X(Scan_init, 8, passes, PERSISTENT(allreduce, scan)) \
  X(Exscan_init, 8, passes, PERSISTENT(allreduce, exscan)) \
  X(Gather_init, 10, passes, PERSISTENT(gather, gather)) \
  X(Gatherv_init, 11, passes, PERSISTENT(gatherv, gatherv)) \
  X(Scatter_init, 10, passes, PERSISTENT(scatter, scatter)) \
  X(Scatterv_init, 11, passes, PERSISTENT(scatterv, scatterv)) \
  X(Allgather_init, 9, passes, PERSISTENT(allgather, allgather)) \
  X(Allgatherv_init, 10, passes, PERSISTENT(allgatherv, allgatherv)) \
  X(Alltoall_init, 9, passes, PERSISTENT(allgather, alltoall)) \
  X(Alltoallv_init, 11, passes, PERSISTENT(alltoallv, alltoallv)) \
  X(Alltoallw_init, 11, passes, PERSISTENT(alltoallw, alltoallv)) \
  X(Reduce_scatter_init, 8, passes, PERSISTENT(reduce_scatter, reduce_scatter)) \
  X(Reduce_scatter_block_init, 8, passes, PERSISTENT(allreduce, reduce_scatter_block)) \
  X(Neighbor_allgather_init, 9, passes, PERSISTENT(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_allgatherv_init, 10, passes, PERSISTENT(neighbor_allgatherv, neighbor_exchange)) \
  X(Neighbor_alltoall_init, 9, passes, PERSISTENT(neighbor_alltoall, neighbor_exchange)) \
  X(Neighbor_alltoallv_init, 11, passes, PERSISTENT(neighbor_alltoallv, neighbor_exchange)) \
  X(Neighbor_alltoallw_init, 11, passes, PERSISTENT(neighbor_alltoallw, neighbor_exchange)) \
  X(Isendrecv, 12, passes, AFTER(isendrecv, sendrecv)) \
  X(Isendrecv_replace, 9, passes, AFTER(isendrecv_replace, sendrecv)) \
  X(Psend_init, 9, passes, UNRECORDED) \
  X(Precv_init, 9, passes, UNRECORDED) \
  X(Pready, 2, passes, UNRECORDED) \
  X(Pready_range, 3, passes, UNRECORDED) \
  X(Pready_list, 3, passes, UNRECORDED) \
  X(Parrived, 3, passes, AFTER(poll, poll)) \
  X(Comm_idup_with_info, 4, passes, AFTER(idup, comm_create)) \
  X(Comm_create_from_group, 5, waits, CREATE) \
  X(Intercomm_create_from_groups, 8, waits, CREATE) \
  X(Session_init, 3, waits, AFTER(poll, poll)) \
  X(Session_finalize, 1, waits, AFTER(poll, poll)) \
  X(Comm_flush_buffer, 1, waits, AFTER(poll, poll)) \
  X(Comm_detach_buffer, 3, waits, AFTER(poll, poll)) \
  X(Request_get_status_all, 4, passes, AFTER(poll, poll)) \
  X(Request_get_status_any, 5, passes, AFTER(poll, poll)) \
  X(Request_get_status_some, 5, passes, AFTER(poll, poll))
// clang-format on
