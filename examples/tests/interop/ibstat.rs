use crate::lab::Lab;

#[test]
fn prints_what_rdma_core_prints() {
    let mut lab = Lab::start();
    assert!(lab.same("ibstat").stdout.contains("State: Active"));
    for line in ["ibstat -l", "ibstat -s", "ibstat -p", "ibstat ibsim0 1", "ibstat mlx5_9"] {
        lab.same(line);
    }
}
